import "./charts.css";

import { t } from "../../i18n/figures";
import { Estimate, type Figure, type Format } from "../Estimate";
import { scaleOver } from "./scale";

export interface ChartPoint {
  x: number;
  /** What the table calls this point. */
  label: string;
  figure: Figure;
}

interface Axis {
  name: string;
  format: Format;
  /** Values that the axis covers, whatever the data. */
  covers?: number[];
}

interface Props {
  title: string;
  x: Axis;
  y: Axis;
  points: readonly ChartPoint[];
  /** Draw the line on which y equals x. */
  diagonal?: boolean;
}

/** Figures along an axis, each with its interval. The same numbers are in a table below. */
export function IntervalChart({ title, x, y, points, diagonal }: Props) {
  const drawn = points.flatMap(({ x, figure: { value, low, high } }) =>
    value === null ? [] : [{ x, value, low: low ?? value, high: high ?? value }],
  );
  if (drawn.length === 0) return null;
  const across = scaleOver([...drawn.map((point) => point.x), ...(x.covers ?? [])]);
  const up = scaleOver([...drawn.flatMap(({ low, high }) => [low, high]), ...(y.covers ?? [])]);
  // Percentages let the chart take any width while its text keeps its size.
  const left = (value: number) => `${100 * across.place(value)}%`;
  const top = (value: number) => `${100 - 100 * up.place(value)}%`;

  return (
    <figure class="chart">
      <figcaption>
        <h3>{title}</h3>
        <span class="hint">{y.name}</span>
      </figcaption>
      <svg aria-hidden="true">
        {up.ticks.map((tick) => (
          <g key={tick}>
            <line class="chart-grid" x2="100%" y1={top(tick)} y2={top(tick)} />
            <text x={-10} y={top(tick)} dy="0.32em" text-anchor="end">
              {y.format(tick)}
            </text>
          </g>
        ))}
        {across.ticks.map((tick) => (
          <text key={tick} x={left(tick)} y="100%" dy="1.5em" text-anchor="middle">
            {x.format(tick)}
          </text>
        ))}
        <text x="50%" y="100%" dy="3em" text-anchor="middle">
          {x.name}
        </text>
        {diagonal && <line class="chart-guide" x1={left(0)} y1={top(0)} x2={left(1)} y2={top(1)} />}
        {drawn.map(({ x, value, low, high }, index) => {
          const next = drawn[index + 1];
          return (
            <g key={index}>
              <line class="chart-interval" x1={left(x)} x2={left(x)} y1={top(low)} y2={top(high)} />
              {next && (
                <line
                  class="chart-line"
                  x1={left(x)}
                  y1={top(value)}
                  x2={left(next.x)}
                  y2={top(next.value)}
                />
              )}
              <circle class="chart-point" cx={left(x)} cy={top(value)} r={4} />
            </g>
          );
        })}
      </svg>
      <details>
        <summary class="hint">{t.asTable}</summary>
        <table class="table">
          <thead>
            <tr>
              <th scope="col">{x.name}</th>
              <th scope="col">{y.name}</th>
            </tr>
          </thead>
          <tbody>
            {points.map(({ label, figure }, index) => (
              <tr key={index}>
                <td>{label}</td>
                <td>
                  <Estimate figure={figure} format={y.format} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </details>
    </figure>
  );
}
