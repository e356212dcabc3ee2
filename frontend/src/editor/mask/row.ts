/**
 * One line of pixels, as the rising columns at which it enters and leaves the mask.
 *
 * [2, 5, 8, 9] holds columns 2, 3, 4 and 8.
 */
export type Row = readonly number[];

export type Operation = (inFirst: boolean, inSecond: boolean) => boolean;

export const EMPTY: Row = [];
export const union: Operation = (a, b) => a || b;
export const intersection: Operation = (a, b) => a && b;
export const subtraction: Operation = (a, b) => a && !b;

export function combine(first: Row, second: Row, operation: Operation): Row {
  const edges: number[] = [];
  let [i, j] = [0, 0];
  while (i < first.length || j < second.length) {
    const column = Math.min(first[i] ?? Infinity, second[j] ?? Infinity);
    if (first[i] === column) i++;
    if (second[j] === column) j++;
    if (operation(i % 2 === 1, j % 2 === 1) !== (edges.length % 2 === 1)) edges.push(column);
  }
  return edges;
}

/** Call `visit` with the first column of each stretch of the row, and the column just past it. */
export function eachSpan(row: Row, visit: (start: number, end: number) => void): void {
  for (let i = 0; i < row.length; i += 2) visit(row[i] ?? 0, row[i + 1] ?? 0);
}

/** Make a row of edges that never fall. Equal neighbors cancel: they bound a span or a gap of no width. */
export function rowOf(edges: readonly number[]): Row {
  const row: number[] = [];
  for (const edge of edges) {
    if (row.at(-1) === edge) row.pop();
    else row.push(edge);
  }
  return row;
}

/** The first pixel whose center is at or past a position: a pixel belongs to a shape when its center does. */
export function pixelFrom(position: number): number {
  return Math.ceil(position + 0.5) - 1;
}
