import "./flags.css";

import type { Schemas } from "../../api";
import { t } from "../../i18n/flags";

type Photo = Schemas["Photo"];

export function FlagBadges({ flags }: { flags: Photo["flags"] }) {
  return (
    <>
      {flags.map((flag) => (
        <span key={flag} class="badge warning">
          {t.kinds[flag]}
        </span>
      ))}
    </>
  );
}

/** A photo's flags, and whether it is out of use. */
export function Standing({ photo: { flags, decision, withheld } }: { photo: Photo }) {
  if (flags.length === 0 && !withheld) return null;
  return (
    <div class="row flags-badges">
      <FlagBadges flags={flags} />
      {withheld && (
        <span class="badge danger">{decision === "exclude" ? t.decided.exclude : t.withheld}</span>
      )}
    </div>
  );
}
