import { t } from "../../i18n/figures";
import { Estimate, type Figure } from "../Estimate";
import { type Axis, type Place, Plot } from "./Plot";

interface ChartPoint {
  x: number;
  /** What the table calls this point. */
  label: string;
  figure: Figure;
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
  function draw(across: Place, up: Place) {
    const left = (value: number) => `${across(value)}%`;
    const top = (value: number) => `${up(value)}%`;
    return (
      <>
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
      </>
    );
  }
  return (
    <Plot
      title={title}
      x={{ ...x, covers: [...drawn.map((point) => point.x), ...(x.covers ?? [])] }}
      y={{ ...y, covers: [...drawn.flatMap(({ low, high }) => [low, high]), ...(y.covers ?? [])] }}
      draw={draw}
    >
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
    </Plot>
  );
}
