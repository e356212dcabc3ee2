import type { Schemas } from "../../api";
import { formatNumber, nameIn } from "../../i18n";
import { t } from "../../i18n/models";
import { Estimate } from "../../ui/Estimate";

export type Version = Schemas["Version"];

export function formatScore(score: number): string {
  return formatNumber(score, 3);
}

/** A version's score on held-out patients, or why it has none. */
export function Score({
  version,
  split,
  metric,
}: {
  version: Version;
  split: "validation" | "test";
  metric?: string;
}) {
  const scores = version[split];
  if (!scores) return <span class="muted">{split === "test" ? t.notScored : t.provisional}</span>;
  return <Estimate figure={scores.metrics[metric ?? scores.primary]} format={formatScore} />;
}

/** "Test patients · Dice", with the metric that decides among these versions. */
export function scoreHeading(split: "validation" | "test", ...versions: Version[]): string {
  const primary = versions.map((version) => version[split]?.primary).find(Boolean);
  return primary ? `${t.splits[split]} · ${nameIn(t.metrics, primary)}` : t.splits[split];
}

export function Badges({ version }: { version: Version }) {
  return (
    <>
      {version.live && <span class="badge good">{t.live}</span>}{" "}
      {version.provisional && <span class="badge warning">{t.provisional}</span>}{" "}
      {version.lapsed && <span class="badge danger">{t.lapsed}</span>}
    </>
  );
}
