import type { Schemas } from "../../api";
import { t } from "../../i18n/flags";
import { useStudy } from "../../shell";
import { withQuery } from "../../ui/filters";
import { Decide } from "./Decide";
import { Standing } from "./FlagBadges";
import { Regroup } from "./Regroup";

/** A photo's flags, and for a lead or coordinator the ways to put it right. */
export function PhotoCorrections({ photo, onChanged }: { photo: Schemas["Photo"]; onChanged: () => void }) {
  const study = useStudy();
  const noted = photo.flags.length > 0 || photo.decision !== "";
  return (
    <div class="stack tight">
      <Standing photo={photo} />
      {study.holds("lead", "coordinator") && (
        <div class="row">
          <Decide photos={[photo]} onDecided={onChanged} />
          {photo.patient && <Regroup subject={{ photo: photo.id }} onDone={onChanged} />}
          {noted && (
            <a href={withQuery(study.url("flags"), { state: "all", photo: String(photo.id) })}>{t.title}</a>
          )}
        </div>
      )}
    </div>
  );
}
