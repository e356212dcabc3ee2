import type { Camera } from "../stage/view";
import type { Region } from "./region";
import { combine, eachSpan, EMPTY, intersection, pixelFrom, type Row, rowOf, subtraction } from "./row";

/** Cyan: no tongue, coating or lip has it. */
const COLOR = "#00e5ff";

export interface Look {
  /** From photo pixels to the canvas's own. */
  camera: Camera;
  opacity: number;
  borderWidth: number;
}

/** Show a region. Given the one that is on the canvas in the same look, repaint only the lines that differ. */
export function paint(context: CanvasRenderingContext2D, region: Region, look: Look, shown?: Region): void {
  const { scale, left, top } = look.camera;
  const { width, height } = context.canvas;
  const border = look.borderWidth;

  let [from, to] = [0, height];
  if (shown) {
    const differs = (row: Row, y: number) => row !== shown.rows[y];
    const first = region.rows.findIndex(differs);
    if (first < 0) return;
    from = Math.max(from, pixelFrom(top + first * scale) - border);
    to = Math.min(to, pixelFrom(top + (region.rows.findLastIndex(differs) + 1) * scale) + border);
    if (to <= from) return;
  }

  const lines = Array.from({ length: to - from + 2 * border }, (_, index) => {
    const row = region.rows[Math.floor((from - border + index + 0.5 - top) / scale)] ?? EMPTY;
    return rowOf(row.map((x) => pixelFrom(left + x * scale)));
  });
  const line = (y: number) => lines[y - from + border] ?? EMPTY;
  const fill = (opacity: number, rowAt: (y: number) => Row) => {
    context.globalAlpha = opacity;
    for (let y = from; y < to; y++)
      eachSpan(rowAt(y), (start, end) => context.fillRect(start, y, end - start, 1));
  };

  context.clearRect(0, from, width, to - from);
  context.fillStyle = COLOR;
  fill(look.opacity, line);
  fill(1, (y) => {
    const shifted = (by: number) => line(y).map((x) => x + by);
    const neighbors = [line(y - border), line(y + border), shifted(-border), shifted(border)];
    const interior = neighbors.reduce((a, b) => combine(a, b, intersection));
    return combine(line(y), interior, subtraction);
  });
}
