import "./models.css";

import { api, ok, useAction } from "../../api";
import { t } from "../../i18n/models";
import { useStudy } from "../../shell";
import { Check } from "../../ui/Form";
import { Facts } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import { Badges, Score, scoreHeading } from "./scores";
import type { Learning } from "./subjects";
import { Training } from "./Training";

interface Props {
  row: Learning;
  onChange: () => void;
}

/** One question's live model, and the controls that make the next. */
export function Standing({ row, onChange }: Props) {
  const study = useStudy();
  const { live } = row;
  return (
    <div class="stack models-standing">
      {live ? (
        <Facts
          facts={[
            [
              t.liveModel,
              <>
                <a href={study.url(`models/${live.id}`)}>{t.version(live.version)}</a>{" "}
                <Badges version={{ ...live, live: false }} />
                <p class="hint">{t.photos(live.photos)}</p>
              </>,
            ],
            [scoreHeading("test", live), <Score key="test" version={live} split="test" />],
            [scoreHeading("validation", live), <Score key="validation" version={live} split="validation" />],
          ]}
        />
      ) : (
        <p class="muted">{row.versions > 0 ? t.noLive : t.noModel}</p>
      )}
      <Training row={row} onChange={onChange} />
      {!row.is_attribute && <Loop row={row} onChange={onChange} />}
    </div>
  );
}

function Loop({ row, onChange }: Props) {
  const study = useStudy();
  const set = useAction(async (automatic: boolean) => {
    const params = { path: { study: study.key, target: row.target } };
    await ok(api.PUT("/api/studies/{study}/learning/{target}/loop", { params, body: { automatic } }));
    onChange();
  });
  const leads = study.holds("lead");
  const when = row.next_at === null ? t.manual : (row.versions > 0 ? t.nextAt : t.firstAt)(row.next_at);
  return (
    <>
      <Check
        label={t.automatic}
        hint={leads ? when : `${when} ${t.leadOnly}`}
        value={row.automatic}
        disabled={!leads}
        onChange={set.run}
      />
      <Problem error={set.error} />
    </>
  );
}
