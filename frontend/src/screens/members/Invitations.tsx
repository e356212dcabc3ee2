import { useState } from "preact/hooks";

import { api, ApiError, type Loaded, ok, type Schemas, useAction } from "../../api";
import { formatTime } from "../../i18n";
import { base } from "../../i18n/base";
import { t } from "../../i18n/members";
import { type Role, useStudy } from "../../shell";
import { roleList } from "../../shell/roles";
import { CopyField } from "../../ui/CopyField";
import { Dialog } from "../../ui/Dialog";
import { Form, TextField } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import { PasswordField } from "../account/CredentialsForm";
import { RoleChoice } from "./RoleChoice";

const THIS_COMPUTER = ["localhost", "127.0.0.1", "[::1]"];

export function OpenInvitations({ invitations }: { invitations: Loaded<Schemas["Invitation"][]> }) {
  const study = useStudy().key;
  const cancel = useAction((invitation: number) =>
    ok(
      api.DELETE("/api/studies/{study}/invitations/{invitation}", {
        params: { path: { study, invitation } },
      }),
    ).finally(invitations.reload),
  );
  return (
    <Section title={t.invitations} about={t.invitationsAbout}>
      <Problem error={cancel.error} />
      <Loading of={invitations}>
        {(list) =>
          list.length === 0 ? (
            <p class="muted">{t.noInvitations}</p>
          ) : (
            <Table label={t.invitations} headings={[t.note, t.roles, t.expires, ""]}>
              {list.map((invitation) => (
                <tr key={invitation.id}>
                  <td>{invitation.note}</td>
                  <td>{roleList(invitation.roles)}</td>
                  <td>{formatTime(invitation.expires_at)}</td>
                  <td class="actions">
                    <button type="button" class="button small" onClick={() => cancel.run(invitation.id)}>
                      {t.cancel}
                    </button>
                  </td>
                </tr>
              ))}
            </Table>
          )
        }
      </Loading>
    </Section>
  );
}

export function InviteDialog({ onMade, onClose }: { onMade: () => void; onClose: () => void }) {
  const study = useStudy().key;
  const [note, setNote] = useState("");
  const [roles, setRoles] = useState<Role[]>(["physician"]);
  const [password, setPassword] = useState("");
  const [link, setLink] = useState("");
  const make = useAction(async () => {
    if (roles.length === 0) throw new ApiError(t.noRole, 400, "invalid");
    const params = { path: { study } };
    const { path } = await ok(
      api.POST("/api/studies/{study}/invitations", { params, body: { roles, note, password } }),
    );
    setLink(location.origin + path);
    setNote("");
    onMade();
  });
  return (
    <Dialog title={t.invite} onClose={onClose}>
      {link ? (
        <div class="stack">
          <p>{t.shownOnce}</p>
          <CopyField label={t.link} value={link} />
          {THIS_COMPUTER.includes(location.hostname) && <p class="notice warning">{t.onlyHere}</p>}
          <div class="row end">
            <button type="button" class="button" onClick={() => setLink("")}>
              {t.another}
            </button>
            <button type="button" class="button" onClick={onClose}>
              {base.close}
            </button>
          </div>
        </div>
      ) : (
        <Form action={make} submit={t.makeLink} onCancel={onClose}>
          <TextField label={t.note} hint={t.noteHint} maxLength={200} value={note} onChange={setNote} />
          <RoleChoice roles={roles} onChange={setRoles} />
          <PasswordField label={t.ownPassword} value={password} onChange={setPassword} />
        </Form>
      )}
    </Dialog>
  );
}
