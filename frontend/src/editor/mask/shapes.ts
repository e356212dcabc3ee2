import type { Box, Point } from "../answer";
import type { Shape } from "./region";
import { combine, pixelFrom, rowOf, union } from "./row";

/** The inside of a closed outline. It follows the nonzero rule, so an outline that overshoots its start has no hole. */
export function polygon(corners: readonly Point[]): Shape {
  const top = corners.reduce((least, { y }) => Math.min(least, pixelFrom(y)), Infinity);
  const crossings: { column: number; turn: number }[][] = [];
  corners.forEach((to, index) => {
    const from = corners.at(index - 1) ?? to;
    const slope = (to.x - from.x) / (to.y - from.y);
    for (let y = pixelFrom(Math.min(from.y, to.y)); y < pixelFrom(Math.max(from.y, to.y)); y++) {
      const column = pixelFrom(from.x + (y + 0.5 - from.y) * slope);
      (crossings[y - top] ??= []).push({ column, turn: Math.sign(to.y - from.y) });
    }
  });
  const rows = crossings.map((line) => {
    const edges: number[] = [];
    let winding = 0;
    for (const { column, turn } of line.sort((a, b) => a.column - b.column)) {
      if (winding === 0 || winding + turn === 0) edges.push(column);
      winding += turn;
    }
    return rowOf(edges);
  });
  return { top, rows };
}

export function rectangle({ x, y, width, height }: Box): Shape {
  const row = rowOf([pixelFrom(x), pixelFrom(x + width)]);
  return { top: pixelFrom(y), rows: Array.from({ length: pixelFrom(y + height) - pixelFrom(y) }, () => row) };
}

/** What a round brush covers on its way between two points. */
export function stroke(from: Point, to: Point, radius: number): Shape {
  const heading = Math.atan2(to.y - from.y, to.x - from.x);
  const beside = ({ x, y }: Point, side: number) => ({
    x: x - side * radius * Math.sin(heading),
    y: y + side * radius * Math.cos(heading),
  });
  const band = polygon([beside(from, 1), beside(to, 1), beside(to, -1), beside(from, -1)]);

  const top = pixelFrom(Math.min(from.y, to.y) - radius);
  const rows = Array.from({ length: pixelFrom(Math.max(from.y, to.y) + radius) - top }, (_, index) => {
    const y = top + index;
    const chord = (center: Point) => {
      const half = Math.sqrt(Math.max(radius ** 2 - (y + 0.5 - center.y) ** 2, 0));
      return rowOf([pixelFrom(center.x - half), pixelFrom(center.x + half)]);
    };
    return combine(combine(chord(from), chord(to), union), band.rows[y - band.top] ?? [], union);
  });
  return { top, rows };
}
