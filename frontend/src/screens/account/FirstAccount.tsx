import { useLocation } from "preact-iso";

import { api, ok, type Schemas } from "../../api";
import { t } from "../../i18n/entrance";
import { enter } from "../../shell/session";
import { CredentialsForm } from "./CredentialsForm";
import { Entrance } from "./Entrance";

export function FirstAccount({ secret }: { secret: string }) {
  const { route } = useLocation();
  async function create(credentials: Schemas["CredentialsRequest"]) {
    enter(await ok(api.POST("/api/first-account", { body: { ...credentials, secret } })));
    route("/", true);
  }
  return (
    <Entrance title={t.welcome}>
      <p class="muted">{t.firstAccount}</p>
      <CredentialsForm fresh submit={t.create} send={create} />
      <a class="button quiet" href="/">
        {t.haveAccount}
      </a>
    </Entrance>
  );
}
