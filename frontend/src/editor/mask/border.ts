import type { Point } from "../answer";
import type { Region } from "./region";
import { combine, eachSpan, EMPTY, subtraction } from "./row";

/** The closed loops that run between a region's pixels and the rest, holes included. */
export function borders({ width, rows }: Region): Point[][] {
  const exits = new Map<number, Point[]>();
  const key = ({ x, y }: Point) => y * (width + 1) + x;
  const link = (from: Point, to: Point) => exits.set(key(from), [...(exits.get(key(from)) ?? []), to]);

  // Each side runs clockwise around the inside, so that as many sides leave a corner as enter it.
  [...rows, EMPTY].forEach((row, y) => {
    const above = rows[y - 1] ?? EMPTY;
    eachSpan(combine(row, above, subtraction), (start, end) => link({ x: start, y }, { x: end, y }));
    eachSpan(combine(above, row, subtraction), (start, end) => link({ x: end, y }, { x: start, y }));
    eachSpan(row, (start, end) => {
      link({ x: start, y: y + 1 }, { x: start, y });
      link({ x: end, y }, { x: end, y: y + 1 });
    });
  });

  const loops: Point[][] = [];
  for (const sides of exits.values()) {
    const loop: Point[] = [];
    for (let corner = sides.pop(); corner; corner = exits.get(key(corner))?.pop()) loop.push(corner);
    if (loop.length > 0) loops.push(loop);
  }
  return loops;
}

/** A region as SVG path data, in photo pixels. */
export function pathOf(region: Region): string {
  return borders(region)
    .map((loop) => `M${loop.map(({ x, y }) => `${x} ${y}`).join(" ")}Z`)
    .join("");
}
