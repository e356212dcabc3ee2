import { useState } from "preact/hooks";

import { api, ok, useAction } from "../../api";
import { t } from "../../i18n/account";
import { currentUser } from "../../shell/session";
import { Form } from "../../ui/Form";
import { PageHeading, Section } from "../../ui/Section";
import { PasswordField, useNewPassword } from "./CredentialsForm";
import { SecondFactor } from "./SecondFactor";
import { Tokens } from "./Tokens";

export function Account() {
  const [changes, setChanges] = useState(0);
  return (
    <div class="page narrow">
      <PageHeading title={currentUser()?.username ?? ""} />
      <Section title={t.password} about={t.passwordAbout}>
        {changes > 0 && (
          <p class="notice good" role="status">
            {t.changed}
          </p>
        )}
        <PasswordForm key={changes} onChanged={() => setChanges(changes + 1)} />
      </Section>
      <SecondFactor />
      <Tokens />
    </div>
  );
}

function PasswordForm({ onChanged }: { onChanged: () => void }) {
  const [current, setCurrent] = useState("");
  const chosen = useNewPassword(t.next);
  const change = useAction(async () => {
    await ok(api.POST("/api/password", { body: { current, new: chosen.confirmed() } }));
    onChanged();
  });
  return (
    <Form action={change} submit={t.change}>
      <div class="form-columns">
        <PasswordField label={t.current} value={current} onChange={setCurrent} />
        {chosen.fields}
      </div>
    </Form>
  );
}
