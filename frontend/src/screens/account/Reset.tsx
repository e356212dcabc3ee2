import { useLocation } from "preact-iso";
import { useState } from "preact/hooks";

import { api, ok, type Schemas, useAction, useLoad } from "../../api";
import { t } from "../../i18n/entrance";
import { signIn } from "../../shell/session";
import { Form } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { CredentialsForm, useNewPassword } from "./CredentialsForm";
import { Entrance } from "./Entrance";

/** Where a lead's link leads. It ends in an ordinary sign-in, so it is no way around a second factor. */
export function Reset({ secret }: { secret: string }) {
  const [done, setDone] = useState(false);
  const { route } = useLocation();
  const enter = (credentials: Schemas["SignInRequest"]) => signIn(credentials).then(() => route("/", true));
  return done ? (
    <Entrance title={t.signIn}>
      <p class="notice good" role="status">
        {t.passwordSet}
      </p>
      <CredentialsForm submit={t.signIn} send={enter} />
    </Entrance>
  ) : (
    <NewPassword secret={secret} onDone={() => setDone(true)} />
  );
}

function NewPassword({ secret, onDone }: { secret: string; onDone: () => void }) {
  const params = { path: { secret } };
  const account = useLoad(
    () => ok(api.GET("/api/reset/{secret}", { params: { path: { secret } } })),
    [secret],
  );
  const chosen = useNewPassword(t.newPassword);
  const save = useAction(async () => {
    await ok(api.POST("/api/reset/{secret}", { params, body: { password: chosen.confirmed() } }));
    onDone();
  });
  return (
    <Entrance title={t.choosePassword}>
      <Loading of={account}>
        {({ username }) => (
          <Form action={save} submit={t.setPassword}>
            <p class="muted">{t.resetFor(username)}</p>
            {/* Tells a password manager whose password this is. */}
            <input hidden readOnly autocomplete="username" value={username} />
            {chosen.fields}
          </Form>
        )}
      </Loading>
      {account.error && <a href="/">{t.toSignIn}</a>}
    </Entrance>
  );
}
