import fc from "fast-check";
import { expect, test } from "vitest";

import { paint } from "./paint";
import { apply, emptyRegion } from "./region";
import { subtraction, union } from "./row";
import { rectangle, stroke } from "./shapes";

/** A canvas of characters: # where the paint is solid, + where the photo shows through it. */
function screen(width: number, height: number) {
  const lines = Array.from({ length: height }, () => new Array<string>(width).fill("."));
  const mark = (x: number, y: number, across: number, down: number, ink: string) => {
    for (const line of lines.slice(y, y + down)) line.fill(ink, Math.max(x, 0), Math.max(x + across, 0));
  };
  const context = {
    canvas: { width, height },
    globalAlpha: 1,
    clearRect: (x: number, y: number, across: number, down: number) => mark(x, y, across, down, "."),
    fillRect: (x: number, y: number, across: number, down: number) =>
      mark(x, y, across, down, context.globalAlpha === 1 ? "#" : "+"),
  };
  return {
    context: context as unknown as CanvasRenderingContext2D,
    shows: () => lines.map((line) => line.join("")),
  };
}

test("a mask has a solid border, but none where the viewport cuts it off", () => {
  const region = apply(
    emptyRegion({ width: 9, height: 9 }),
    rectangle({ x: 1, y: 1, width: 2, height: 8 }),
    union,
  );
  const { context, shows } = screen(7, 4);
  paint(context, region, { camera: { scale: 2, left: -1, top: -1 }, opacity: 0.2, borderWidth: 1 });
  expect(shows()).toEqual([".......", ".####..", ".#++#..", ".#++#.."]);
});

test("repainting only what each stroke changed gives the picture that painting it all would", () => {
  const point = fc.record({ x: fc.nat(40), y: fc.nat(40) });
  const strokes = fc.array(fc.tuple(point, point, fc.constantFrom(union, subtraction)), { minLength: 1 });
  const offset = fc.integer({ min: -200, max: 100 }).map((tenths) => tenths / 10 + 0.01);
  const camera = fc.record({ scale: fc.constantFrom(0.37, 1, 2.625), left: offset, top: offset });
  const property = fc.property(strokes, camera, (strokes, camera) => {
    const look = { camera, opacity: 0.2, borderWidth: 2 };
    const [piecemeal, whole] = [screen(30, 30), screen(30, 30)];
    let region = emptyRegion({ width: 40, height: 40 });
    for (const [from, to, operation] of strokes) {
      const shown = region;
      region = apply(region, stroke(from, to, 5), operation);
      paint(piecemeal.context, region, look, shown);
    }
    paint(whole.context, region, look);
    expect(piecemeal.shows()).toEqual(whole.shows());
  });
  fc.assert(property, { seed: 1 });
});
