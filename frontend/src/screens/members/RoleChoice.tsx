import { t } from "../../i18n/members";
import { t as shell } from "../../i18n/shell";
import { READERS, type Role, ROLES, STAFF } from "../../shell";
import { holds } from "../../shell/roles";
import { Checks } from "../../ui/Form";

export function RoleChoice({ roles, onChange }: { roles: Role[]; onChange: (roles: Role[]) => void }) {
  return (
    <>
      <Checks
        label={t.roles}
        keys={ROLES}
        names={shell.roles}
        hints={t.duties}
        value={roles}
        onChange={onChange}
      />
      {holds({ roles }, READERS) && holds({ roles }, STAFF) && <p class="notice accent">{t.blinds}</p>}
    </>
  );
}
