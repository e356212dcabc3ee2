import { type Axis, Plot } from "./Plot";

/** Lines differ by their dashes, so color is never the only signal. */
const DASHES = ["none", "6 3", "1.5 3", "10 3 1.5 3"];

type Point = readonly [x: number, y: number];

interface Props {
  title: string;
  x: Axis;
  y: Axis;
  /** Each with at least one point. */
  lines: readonly (readonly [name: string, points: readonly Point[]])[];
}

/** A few lines of many points. The legend gives the last value of each. */
export function LineChart({ title, x, y, lines }: Props) {
  const all = lines.flatMap(([, points]) => points);
  const dashes = (index: number) => DASHES[index % DASHES.length];
  return (
    <Plot
      title={title}
      x={{ ...x, covers: [...(x.covers ?? []), ...all.map(([across]) => across)] }}
      y={{ ...y, covers: [...(y.covers ?? []), ...all.map(([, up]) => up)] }}
      draw={(left, top) => (
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" class="chart-lines">
          {lines.map(([name, points], index) => (
            <polyline
              key={name}
              class="chart-line"
              stroke-dasharray={dashes(index)}
              points={points.map(([across, up]) => `${left(across)},${top(up)}`).join(" ")}
            />
          ))}
        </svg>
      )}
    >
      <ul class="chart-legend hint">
        {lines.map(([name, points], index) => (
          <li key={name}>
            <svg aria-hidden="true">
              <line class="chart-line" x2="100%" y1="50%" y2="50%" stroke-dasharray={dashes(index)} />
            </svg>
            {name} <strong>{y.format(points.at(-1)?.[1] ?? NaN)}</strong>
          </li>
        ))}
      </ul>
    </Plot>
  );
}
