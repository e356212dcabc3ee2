import type { Mask, Size } from "../answer";
import { combine, EMPTY, intersection, type Operation, type Row, rowOf, subtraction, union } from "./row";

/**
 * A mask as an array of rows, one per line of the photo.
 *
 * Regions never change, and an edit shares the rows that it leaves alone. So work and memory follow the length of
 * the mask's border, not the photo's area; undo keeps whole regions; and comparing rows by identity finds what to repaint.
 */
export interface Region {
  readonly width: number;
  readonly rows: readonly Row[];
}

/** Some neighboring rows, the first of which is line `top` of the photo. */
export interface Shape {
  readonly top: number;
  readonly rows: readonly Row[];
}

export function emptyRegion({ width, height }: Size): Region {
  return { width, rows: new Array<Row>(height).fill(EMPTY) };
}

export function decode({ width, height, runs }: Mask): Region {
  const rows = Array.from({ length: height }, (): number[] => []);
  let position = 0;
  runs.forEach((length, index) => {
    const end = position + length;
    if (index % 2 === 1) {
      for (let y = Math.floor(position / width); y * width < end; y++) {
        rows[y]?.push(Math.max(position - y * width, 0), Math.min(end - y * width, width));
      }
    }
    position = end;
  });
  return { width, rows };
}

export function encode({ width, rows }: Region): Mask {
  const total = width * rows.length;
  const edges = rowOf(rows.flatMap((row, y) => row.map((x) => y * width + x)));
  const ends = edges.at(-1) === total ? edges : [...edges, total];
  return { width, height: rows.length, runs: ends.map((end, index) => end - (ends[index - 1] ?? 0)) };
}

/** Add a shape to a region, or take it away. What lies off the photo is dropped. */
export function apply(region: Region, shape: Shape, operation: Operation): Region {
  const rows = [...region.rows];
  shape.rows.forEach((row, index) => {
    const present = rows[shape.top + index];
    if (!present) return;
    rows[shape.top + index] = combine(present, combine(row, [0, region.width], intersection), operation);
  });
  return { width: region.width, rows };
}

export function invert({ width, rows }: Region): Region {
  return { width, rows: rows.map((row) => combine([0, width], row, subtraction)) };
}

/** The pixels that some of the regions hold, but not all. */
export function disagreement(first: Region, ...others: Region[]): Region {
  const across = (operation: Operation) =>
    others.reduce((sum, { rows }) => apply(sum, { top: 0, rows }, operation), first);
  return apply(across(union), { top: 0, rows: across(intersection).rows }, subtraction);
}
