import { useLocation } from "preact-iso";
import { useState } from "preact/hooks";

import { api, ok, type Schemas, useLoad } from "../../api";
import { base } from "../../i18n/base";
import { t } from "../../i18n/members";
import { t as shell } from "../../i18n/shell";
import { useStudy } from "../../shell";
import { refreshSession } from "../../shell/session";
import { Confirm } from "../../ui/Confirm";
import { Loading } from "../../ui/Loading";
import { PageHeading, Table } from "../../ui/Section";
import { InviteDialog, OpenInvitations } from "./Invitations";
import { ResetDialog } from "./ResetDialog";
import { RoleChoice } from "./RoleChoice";
import { Shortages, shortages, useMembers } from "./staffing";

type Member = Schemas["Member"];

export function Members() {
  const study = useStudy();
  const members = useMembers();
  const invitations = useLoad(
    () => ok(api.GET("/api/studies/{study}/invitations", { params: { path: { study: study.key } } })),
    [study.key],
  );
  const [inviting, setInviting] = useState(false);
  const [edited, setEdited] = useState<Member>();
  const [forgetful, setForgetful] = useState<Member>();
  const invite = (
    <button type="button" class="button primary" onClick={() => setInviting(true)}>
      {t.invite}
    </button>
  );
  return (
    <div class="page narrow">
      <PageHeading title={t.title} about={t.about} actions={invite} />
      <Loading of={members}>
        {(list) => (
          <>
            <Shortages title={t.shortHanded} found={shortages(study.questions, list)} />
            <Table label={t.title} headings={[t.name, t.roles, ""]}>
              {list
                .toSorted((a, b) => Number(a.roles.length === 0) - Number(b.roles.length === 0))
                .map((member) => (
                  <Row
                    key={member.id}
                    member={member}
                    onEdit={() => setEdited(member)}
                    onReset={() => setForgetful(member)}
                  />
                ))}
            </Table>
            {edited && (
              <RolesDialog
                member={edited}
                members={list}
                onSaved={members.reload}
                onClose={() => setEdited(undefined)}
              />
            )}
          </>
        )}
      </Loading>
      <OpenInvitations invitations={invitations} />
      {forgetful && <ResetDialog member={forgetful} onClose={() => setForgetful(undefined)} />}
      {inviting && <InviteDialog onMade={invitations.reload} onClose={() => setInviting(false)} />}
    </div>
  );
}

function Row({ member, onEdit, onReset }: { member: Member; onEdit: () => void; onReset: () => void }) {
  const { user } = useStudy();
  return (
    <tr>
      <th scope="row">
        {member.username} {member.id === user.id && <span class="hint">({t.you})</span>}
      </th>
      <td>
        <span class="row">
          {member.roles.map((role) => (
            <span key={role} class="badge">
              {shell.roles[role]}
            </span>
          ))}
          {member.roles.length === 0 && <span class="muted">{t.left}</span>}
        </span>
      </td>
      <td class="actions">
        {member.id !== user.id && member.roles.length > 0 && (
          <button type="button" class="button small quiet" onClick={onReset}>
            {t.reset}
          </button>
        )}
        <button type="button" class="button small" onClick={onEdit}>
          {t.change}
        </button>
      </td>
    </tr>
  );
}

interface DialogProps {
  member: Member;
  members: Member[];
  onSaved: () => void;
  onClose: () => void;
}

function RolesDialog({ member, members, onSaved, onClose }: DialogProps) {
  const study = useStudy();
  const { route } = useLocation();
  const [roles, setRoles] = useState(member.roles);
  const own = member.id === study.user.id;
  const stepsDown = own && !roles.includes("lead");
  const leaves = roles.length === 0 && member.roles.length > 0;
  const loses = member.roles.some((role) => !roles.includes(role));
  const before = shortages(study.questions, members);
  const after = shortages(
    study.questions,
    members.map((one) => (one.id === member.id ? { ...one, roles } : one)),
  );
  async function save() {
    const params = { path: { study: study.key, user: member.id } };
    await ok(api.PUT("/api/studies/{study}/members/{user}", { params, body: { roles } }));
    if (own) await refreshSession();
    if (stepsDown) route("/");
    else onSaved();
  }
  return (
    <Confirm
      title={t.rolesOf(member.username)}
      submit={leaves ? t.remove : base.save}
      danger={leaves}
      act={save}
      onClose={onClose}
    >
      <RoleChoice roles={roles} onChange={setRoles} />
      {leaves && <p class="notice">{t.removeWhy}</p>}
      {stepsDown && <p class="notice warning">{t.losesLead}</p>}
      {loses && <Shortages title={t.afterChange} found={after.filter((one) => !before.includes(one))} />}
    </Confirm>
  );
}
