import "./charts.css";

import type { ComponentChildren } from "preact";

import type { Format } from "../Estimate";
import { scaleOver } from "./scale";

export interface Axis {
  name: string;
  format: Format;
  /** Values that the axis covers, whatever the data. */
  covers?: number[];
}

/** Where a value lies, in percent from the left or from the top. */
export type Place = (value: number) => number;

interface Props {
  title: string;
  x: Axis;
  y: Axis;
  draw: (left: Place, top: Place) => ComponentChildren;
  /** What stands below the picture, and tells the same in words. */
  children: ComponentChildren;
}

/** A figure with two axes, which must cover all that is drawn. */
export function Plot({ title, x, y, draw, children }: Props) {
  const across = scaleOver(x.covers ?? []);
  const up = scaleOver(y.covers ?? []);
  // Percentages let the chart take any width while its text keeps its size.
  const left = (value: number) => 100 * across.place(value);
  const top = (value: number) => 100 - 100 * up.place(value);
  return (
    <figure class="chart">
      <figcaption>
        <h3>{title}</h3>
        <span class="hint">{y.name}</span>
      </figcaption>
      <svg aria-hidden="true">
        {up.ticks.map((tick) => (
          <g key={tick}>
            <line class="chart-grid" x2="100%" y1={`${top(tick)}%`} y2={`${top(tick)}%`} />
            <text x={-10} y={`${top(tick)}%`} dy="0.32em" text-anchor="end">
              {y.format(tick)}
            </text>
          </g>
        ))}
        {across.ticks.map((tick) => (
          <text key={tick} x={`${left(tick)}%`} y="100%" dy="1.5em" text-anchor="middle">
            {x.format(tick)}
          </text>
        ))}
        <text x="50%" y="100%" dy="3em" text-anchor="middle">
          {x.name}
        </text>
        {draw(left, top)}
      </svg>
      {children}
    </figure>
  );
}
