import { api, ok, useLoad } from "../../api";
import { formatNumber, nameIn } from "../../i18n";
import { t } from "../../i18n/models";
import { useStudy } from "../../shell";
import { IntervalChart } from "../../ui/charts/IntervalChart";
import { Estimate, formatChange } from "../../ui/Estimate";
import { Loading } from "../../ui/Loading";
import { Facts, Section } from "../../ui/Section";
import { formatScore, scoreHeading } from "./scores";

/** On validation patients, since how many labels to get is a decision, and test patients take part in none. */
export function LearningCurve({ target }: { target: string }) {
  const path = { study: useStudy().key, target };
  const curve = useLoad(
    () => ok(api.GET("/api/studies/{study}/learning/{target}/curve", { params: { path } })),
    [target],
  );
  return (
    <Section title={t.curve}>
      <Loading of={curve}>
        {({ points, trend, baseline, gain }) => {
          const scored = points.flatMap(({ photos, version, validation }) => {
            const figure = validation?.metrics[validation.primary];
            return figure
              ? { x: photos, label: `${formatNumber(photos)} (${t.version(version)})`, figure }
              : [];
          });
          return (
            <div class="models-columns">
              <div class="stack tight">
                <strong>{t.trends[trend]}</strong>
                {gain && baseline ? (
                  <Facts
                    facts={[
                      [
                        t.gain(baseline.photos, scored.at(-1)?.x ?? 0, nameIn(t.metrics, gain.metric)),
                        <Estimate key="gain" figure={gain.difference} format={formatChange} />,
                      ],
                    ]}
                  />
                ) : (
                  <p class="muted">{t.curveNeeds}</p>
                )}
              </div>
              {scored.length > 1 && (
                <IntervalChart
                  title={t.curveTitle}
                  x={{ name: t.curveAxis, format: formatNumber, covers: [0] }}
                  y={{ name: scoreHeading("validation", ...points), format: formatScore }}
                  points={scored}
                />
              )}
            </div>
          );
        }}
      </Loading>
    </Section>
  );
}
