import { t } from "../../i18n/entrance";
import { session, signIn } from "../../shell/session";
import { CredentialsForm } from "./CredentialsForm";
import { Entrance } from "./Entrance";

export function SignIn() {
  return (
    <Entrance title={t.signIn}>
      {session.value?.user && (
        <p class="notice accent" role="status">
          {t.expired}
        </p>
      )}
      <CredentialsForm submit={t.signIn} send={signIn} />
      <p class="hint">{t.noAccount}</p>
    </Entrance>
  );
}
