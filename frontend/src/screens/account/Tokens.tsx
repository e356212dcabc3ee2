import { useState } from "preact/hooks";

import { api, ok, useAction, useLoad } from "../../api";
import { formatTime } from "../../i18n";
import { t } from "../../i18n/account";
import { ConfirmButton } from "../../ui/Confirm";
import { CopyField } from "../../ui/CopyField";
import { Dialog } from "../../ui/Dialog";
import { Form, TextField } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import { PasswordField } from "./CredentialsForm";

export function Tokens() {
  const tokens = useLoad(() => ok(api.GET("/api/tokens")), []);
  const [making, setMaking] = useState(false);

  const revoke = (token: number) =>
    ok(api.DELETE("/api/tokens/{token}", { params: { path: { token } } })).then(tokens.reload);
  const actions = (
    <>
      <a class="button" href="/api/docs">
        {t.docs}
      </a>
      <button type="button" class="button" onClick={() => setMaking(true)}>
        {t.newToken}
      </button>
    </>
  );
  return (
    <Section title={t.tokens} about={t.tokensAbout} actions={actions}>
      <Loading of={tokens}>
        {(list) =>
          list.length === 0 ? (
            <p class="muted">{t.noTokens}</p>
          ) : (
            <Table label={t.tokens} headings={[t.tokenName, t.created, t.lastUsed, t.expires, ""]}>
              {list.map((token) => (
                <tr key={token.id}>
                  <th scope="row">{token.name}</th>
                  <td>{formatTime(token.created_at)}</td>
                  <td>{token.last_used_at ? formatTime(token.last_used_at) : t.never}</td>
                  <td>{token.expires_at ? formatTime(token.expires_at) : t.never}</td>
                  <td class="actions">
                    <ConfirmButton
                      label={t.revoke}
                      look="small"
                      title={t.revokeAsk(token.name)}
                      danger
                      act={() => revoke(token.id)}
                    >
                      <p>{t.revokeWhy}</p>
                    </ConfirmButton>
                  </td>
                </tr>
              ))}
            </Table>
          )
        }
      </Loading>
      {making && <NewToken onMade={tokens.reload} onClose={() => setMaking(false)} />}
    </Section>
  );
}

function NewToken({ onMade, onClose }: { onMade: () => void; onClose: () => void }) {
  const [name, setName] = useState("");
  const [days, setDays] = useState("");
  const [password, setPassword] = useState("");
  const [token, setToken] = useState("");
  const make = useAction(async () => {
    const body = { name, password, days: days ? Number(days) : undefined };
    setToken((await ok(api.POST("/api/tokens", { body }))).token);
    onMade();
  });
  return (
    <Dialog title={t.newToken} onClose={onClose}>
      {token ? (
        <div class="stack">
          <p>{t.shownOnce}</p>
          <CopyField label={t.token} value={token} />
        </div>
      ) : (
        <Form action={make} submit={t.create} onCancel={onClose}>
          <TextField label={t.tokenName} required maxLength={100} value={name} onChange={setName} />
          <TextField
            label={t.days}
            hint={t.daysHint}
            type="number"
            min={1}
            max={3650}
            value={days}
            onChange={setDays}
          />
          <PasswordField label={t.current} value={password} onChange={setPassword} />
        </Form>
      )}
    </Dialog>
  );
}
