import fc from "fast-check";
import { expect, test } from "vitest";

import type { Point } from "../answer";
import { borders } from "./border";
import { fillHoles, keepLargestPiece } from "./pieces";
import { apply, decode, disagreement, emptyRegion, encode, type Region } from "./region";
import { subtraction, union } from "./row";
import { polygon, rectangle, stroke } from "./shapes";

fc.configureGlobal({ seed: 1, numRuns: 300 });

/** A region from a picture in which # is inside, by way of run lengths counted here. */
function drawn(...lines: string[]): Region {
  const runs = lines
    .join("")
    .split(/(#+)/)
    .map((run) => run.length);
  return decode({ width: lines[0]?.length ?? 0, height: lines.length, runs });
}

function pictured(region: Region): string[] {
  const pixels = encode(region).runs.map((length, index) => (index % 2 ? "#" : ".").repeat(length));
  return region.rows.map((_, y) => pixels.join("").slice(y * region.width, (y + 1) * region.width));
}

const line = fc.string({ unit: fc.constantFrom("#", "."), minLength: 7, maxLength: 7 });
const picture = fc.array(line, { minLength: 6, maxLength: 6 });
const coordinate = fc.integer({ min: -500, max: 2500 }).map((hundredths) => hundredths / 100 + 0.003);
const point = fc.record({ x: coordinate, y: coordinate });
const BLANK = emptyRegion({ width: 20, height: 20 });

test("runs go row by row, start outside and continue across rows", () => {
  const mask = { width: 3, height: 2, runs: [0, 1, 1, 2, 2] };
  expect(decode(mask).rows).toEqual([
    [0, 1, 2, 3],
    [0, 1],
  ]);
  expect(encode(decode(mask))).toEqual(mask);
  expect(encode(emptyRegion({ width: 3, height: 2 })).runs).toEqual([6]);
  expect(encode(drawn("###", "###")).runs).toEqual([0, 6]);
});

test("any mask survives a round trip pixel for pixel", () => {
  fc.assert(
    fc.property(picture, (lines) => {
      expect(pictured(drawn(...lines))).toEqual(lines);
    }),
  );
});

test("a stroke covers exactly the pixels whose centers the brush passes over", () => {
  function toSegment(x: number, y: number, a: Point, b: Point): number {
    const [dx, dy] = [b.x - a.x, b.y - a.y];
    const along = Math.min(Math.max(((x - a.x) * dx + (y - a.y) * dy) / (dx * dx + dy * dy || 1), 0), 1);
    return Math.hypot(x - a.x - along * dx, y - a.y - along * dy);
  }
  fc.assert(
    fc.property(point, point, fc.constantFrom(0.72, 2, 6.5), (a, b, radius) => {
      const range = [...Array(20).keys()];
      const expected = range.map((y) =>
        range.map((x) => (toSegment(x + 0.5, y + 0.5, a, b) < radius ? "#" : ".")).join(""),
      );
      expect(pictured(apply(BLANK, stroke(a, b, radius), union))).toEqual(expected);
    }),
  );
});

test("an edit shares the rows that it leaves alone", () => {
  const before = drawn("###", "###", "###");
  const after = apply(before, stroke({ x: 1.5, y: 1.5 }, { x: 1.5, y: 1.5 }, 0.5), subtraction);
  expect(pictured(after)).toEqual(["###", "#.#", "###"]);
  expect(after.rows.map((row, y) => row === before.rows[y])).toEqual([true, false, true]);
});

test("an outline that goes around twice is still filled", () => {
  const triangle = [
    { x: 0, y: 0 },
    { x: 4.1, y: 0 },
    { x: 0, y: 4.1 },
  ];
  const region = apply(emptyRegion({ width: 4, height: 4 }), polygon([...triangle, ...triangle]), union);
  expect(pictured(region)).toEqual(["####", "###.", "##..", "#..."]);
});

test("a box covers the pixels whose centers it holds", () => {
  const box = rectangle({ x: 0.6, y: 0.4, width: 2, height: 1.2 });
  expect(pictured(apply(emptyRegion({ width: 4, height: 3 }), box, union))).toEqual([".##.", ".##.", "...."]);
});

test("holes are filled, and bays that open to the border are not", () => {
  const region = drawn(".#..#.#", "#.#.#.#", ".#..###");
  expect(pictured(fillHoles(region))).toEqual([".#..#.#", "###.#.#", ".#..###"]);
});

test("the largest piece is kept whole, with its hole and its corner neighbor", () => {
  const region = drawn("###..##", "#.#..##", "###....", "...#..#");
  expect(pictured(keepLargestPiece(region))).toEqual(["###....", "#.#....", "###....", "...#..."]);
  expect(keepLargestPiece(BLANK)).toEqual(BLANK);
});

test("masks disagree where some hold a pixel and some do not", () => {
  expect(pictured(disagreement(drawn("###.."), drawn(".###."), drawn(".##..")))).toEqual(["#..#."]);
});

test("a mask's borders enclose its area, by the shoelace formula", () => {
  fc.assert(
    fc.property(picture, (lines) => {
      const terms = borders(drawn(...lines)).flatMap((loop) =>
        loop.map((to, index) => {
          const from = loop.at(index - 1) ?? to;
          return (from.x * to.y - to.x * from.y) / 2;
        }),
      );
      expect(terms.reduce((sum, term) => sum + term, 0)).toBe(lines.join("").split("#").length - 1);
    }),
  );
});
