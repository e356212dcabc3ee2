import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { ApiError, type Schemas, useAction } from "../../api";
import { t } from "../../i18n/entrance";
import { currentUser } from "../../shell/session";
import { Form, TextField } from "../../ui/Form";

/** A password that is being chosen, typed twice since nobody can send a reminder. */
export function useNewPassword(label: string) {
  const [password, setPassword] = useState("");
  const [again, setAgain] = useState("");
  const common = { type: "password", autocomplete: "new-password", required: true } as const;
  return {
    fields: (
      <>
        <TextField
          {...common}
          name="password"
          label={label}
          hint={t.passwordHint}
          value={password}
          onChange={setPassword}
        />
        <TextField {...common} label={t.again} value={again} onChange={setAgain} />
      </>
    ),
    confirmed(): string {
      if (password !== again) throw new ApiError(t.mismatch, 400, "invalid");
      return password;
    },
  };
}

/** The password that someone already has. */
export function PasswordField(field: {
  label: string;
  name?: string;
  value: string;
  onChange: (value: string) => void;
}) {
  const user = currentUser();
  return (
    <>
      {/* Otherwise a password manager takes the field before this one for the name, and fills it in. */}
      {user && <input hidden readOnly autocomplete="username" value={user.username} />}
      <TextField {...field} type="password" autocomplete="current-password" required />
    </>
  );
}

interface Props {
  /** Whether this makes an account. */
  fresh?: boolean;
  submit: string;
  send: (credentials: Schemas["SignInRequest"]) => Promise<void>;
}

export function CredentialsForm({ fresh, submit, send }: Props) {
  const [username, setUsername] = useState("");
  const [password, setPassword] = useState("");
  const chosen = useNewPassword(t.password);
  // Undefined until the server asks for one.
  const [code, setCode] = useState<string>();
  const action = useAction(async () => {
    try {
      await send({ username, password: fresh ? chosen.confirmed() : password, code: code ?? "" });
    } catch (error) {
      if (code !== undefined || !(error instanceof ApiError && error.code === "code_needed")) throw error;
      setCode("");
    }
  });
  const root = useRef<HTMLDivElement>(null);
  const next = code === undefined ? "input" : "[name=code]";
  useLayoutEffect(() => root.current?.querySelector<HTMLElement>(next)?.focus(), [next]);
  return (
    <div ref={root}>
      <Form action={action} submit={submit}>
        <TextField
          label={t.name}
          hint={fresh ? t.nameHint : undefined}
          name="username"
          autocomplete="username"
          autocapitalize="none"
          maxLength={150}
          required
          value={username}
          onChange={setUsername}
        />
        {fresh ? (
          chosen.fields
        ) : (
          <PasswordField label={t.password} name="password" value={password} onChange={setPassword} />
        )}
        {code !== undefined && (
          <TextField
            label={t.code}
            hint={t.codeHint}
            name="code"
            autocomplete="one-time-code"
            autocapitalize="none"
            maxLength={50}
            value={code}
            onChange={setCode}
          />
        )}
      </Form>
    </div>
  );
}
