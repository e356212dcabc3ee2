import { invert, type Region } from "./region";
import { eachSpan } from "./row";

/** A stretch of one row, and a node of the union-find forest whose trees are the region's pieces. */
interface Span {
  start: number;
  end: number;
  parent?: Span;
  /** These two describe the whole piece, on a root. */
  area: number;
  touchesBorder: boolean;
}

function pieceOf(span: Span): Span {
  let node = span;
  while (node.parent) {
    node.parent = node.parent.parent ?? node.parent;
    node = node.parent;
  }
  return node;
}

function join(a: Span, b: Span): void {
  if (a === b) return;
  const [small, large] = a.area < b.area ? [a, b] : [b, a];
  small.parent = large;
  large.area += small.area;
  large.touchesBorder ||= small.touchesBorder;
}

function connect({ width, rows }: Region, byCorners: boolean): Span[][] {
  const slack = byCorners ? 1 : 0;
  let above: Span[] = [];
  return rows.map((row, y) => {
    const line: Span[] = [];
    let first = 0;
    eachSpan(row, (start, end) => {
      const touchesBorder = start === 0 || end === width || y === 0 || y === rows.length - 1;
      const span = { start, end, area: end - start, touchesBorder };
      while ((above[first]?.end ?? Infinity) + slack <= start) first++;
      for (let i = first, other; (other = above[i]) && other.start < end + slack; i++) {
        join(pieceOf(span), pieceOf(other));
      }
      line.push(span);
    });
    above = line;
    return line;
  });
}

function keep(width: number, lines: Span[][], wanted: (piece: Span) => boolean): Region {
  const edges = (span: Span) => (wanted(pieceOf(span)) ? [span.start, span.end] : []);
  return { width, rows: lines.map((line) => line.flatMap(edges)) };
}

/** Pixels that meet at a corner are one piece. */
export function keepLargestPiece(region: Region): Region {
  const lines = connect(region, true);
  let largest: Span | undefined;
  for (const piece of lines.flat().map(pieceOf)) {
    if (piece.area > (largest?.area ?? 0)) largest = piece;
  }
  return keep(region.width, lines, (piece) => piece === largest);
}

/** A hole is background from which no path, side to side, leads to the photo's border. */
export function fillHoles(region: Region): Region {
  return invert(keep(region.width, connect(invert(region), false), (piece) => piece.touchesBorder));
}
