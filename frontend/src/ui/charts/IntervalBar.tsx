import "./charts.css";

import type { Figure } from "../Estimate";
import type { Scale } from "./scale";

/** One row of a forest plot. It repeats a figure that stands beside it as text. */
export function IntervalBar({ figure: { value, low, high }, scale }: { figure: Figure; scale: Scale }) {
  if (value === null) return null;
  const left = (at: number) => `${100 * scale.place(at)}%`;
  return (
    <svg class="interval-bar" aria-hidden="true">
      {scale.ticks.map((tick) => (
        <line key={tick} class="chart-grid" x1={left(tick)} x2={left(tick)} y2="100%" />
      ))}
      <line class="chart-interval" x1={left(low ?? value)} x2={left(high ?? value)} y1="50%" y2="50%" />
      <circle class="chart-point" cx={left(value)} cy="50%" r={4} />
    </svg>
  );
}

/** The axis above a column of bars. */
export function IntervalAxis({ scale }: { scale: Scale }) {
  return (
    <svg class="interval-bar" aria-hidden="true">
      {scale.ticks.map((tick) => (
        <text key={tick} x={`${100 * scale.place(tick)}%`} y="50%" dy="0.32em" text-anchor="middle">
          {tick}
        </text>
      ))}
    </svg>
  );
}
