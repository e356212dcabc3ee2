import { api, ok, useLoad } from "../../api";
import { formatNumber, formatPercent } from "../../i18n";
import { t } from "../../i18n/model";
import { useStudy } from "../../shell";
import { Estimate } from "../../ui/Estimate";
import { Loading } from "../../ui/Loading";
import { Facts, Section } from "../../ui/Section";
import type { Version } from "./scores";

function formatSeconds(seconds: number): string {
  return t.seconds(formatNumber(seconds, 1));
}

/** How often readers accept a model's proposals, and the time that this saves them. */
export function Uptake({ model }: { model: Version }) {
  const path = { study: useStudy().key, model: model.id };
  const uptake = useLoad(
    () => ok(api.GET("/api/studies/{study}/models/{model}/uptake", { params: { path } })),
    [],
  );
  return (
    <Section title={t.uptake}>
      <Loading of={uptake}>
        {({ shown, accepted, seconds_saved, seconds_with, seconds_without }) =>
          shown === 0 ? (
            <p class="muted">{t.noUptake}</p>
          ) : (
            <>
              <Facts
                facts={[
                  [t.shown, formatNumber(shown)],
                  [t.accepted, <Estimate key="accepted" figure={accepted} format={formatPercent} />],
                  [t.saved, <Estimate key="saved" figure={seconds_saved} format={formatSeconds} />],
                  [t.timeWith, seconds_with && formatSeconds(seconds_with)],
                  [t.timeWithout, seconds_without && formatSeconds(seconds_without)],
                ]}
              />
              <p class="hint">{seconds_saved ? t.uptakeAbout : t.needsTimes}</p>
            </>
          )
        }
      </Loading>
    </Section>
  );
}
