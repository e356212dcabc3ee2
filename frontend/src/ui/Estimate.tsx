import "./estimate.css";

import { formatNumber, languageTag } from "../i18n";
import { t } from "../i18n/figures";

/** A value with its 95% interval and its number of patients, or else the reason why there is none. */
export interface Figure {
  value: number | null;
  low: number | null;
  high: number | null;
  n: number | null;
  reason?: string | null;
}

export type Format = (value: number) => string;

/** A difference between two scores, with its sign. */
export function formatChange(change: number): string {
  return change.toLocaleString(languageTag(), { signDisplay: "exceptZero", minimumFractionDigits: 3 });
}

interface Props {
  figure: Figure | null | undefined;
  format: Format;
}

export function Estimate({ figure, format }: Props) {
  if (figure?.value == null) return <span class="hint">{figure?.reason ?? t.none}</span>;
  const { value, low, high, n } = figure;
  return (
    <span class="estimate">
      <strong>{format(value)}</strong>{" "}
      <span class="hint">
        {low !== null && high !== null && (
          <span title={t.intervalName}>{t.interval(format(low), format(high))}</span>
        )}
        {n !== null && <span> {t.sample(formatNumber(n))}</span>}
      </span>
    </span>
  );
}
