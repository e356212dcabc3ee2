import "./protocols.css";

import { api, LARGEST_PAGE, ok, useLoad, usePolling } from "../../api";
import { formatNumber, languageTag } from "../../i18n";
import { t } from "../../i18n/protocols";
import { useStudy } from "../../shell";
import { LineChart } from "../../ui/charts/LineChart";
import { useGrowing } from "../../ui/growing";
import { Section } from "../../ui/Section";
import { Problem } from "../../ui/Status";

/** A loss may be tiny, or vast just before it diverges. */
function formatLoss(loss: number): string {
  const notation = Math.abs(loss) >= 1e5 ? "scientific" : "standard";
  return loss.toLocaleString(languageTag(), { maximumSignificantDigits: 3, notation });
}

export function Curves({ run, live }: { run: number; live: boolean }) {
  const { size, more } = useGrowing(6, LARGEST_PAGE);
  const params = { path: { study: useStudy().key, run }, query: { curves: true, page_size: size } };
  const units = useLoad(() => ok(api.GET("/api/studies/{study}/runs/{run}/units", { params })), [size, live]);
  usePolling(units, live, 3);
  if (!units.data?.count) return <Problem error={units.error} onRetry={units.reload} />;
  return (
    <Section title={t.curves} about={t.curvesAbout}>
      <div class="protocol-grid">
        {units.data.results.map(({ name, title, state, curves }) => (
          <LineChart
            key={name}
            title={state === "done" ? title : t.unitTitled(title, t.unitStates[state])}
            x={{ name: t.step, format: (step) => (Number.isInteger(step) ? formatNumber(step) : "") }}
            y={{ name: t.loss, format: formatLoss, covers: [0] }}
            lines={Object.entries(curves ?? {}) as [string, [number, number][]][]}
          />
        ))}
      </div>
      {more(units.data.count)}
    </Section>
  );
}
