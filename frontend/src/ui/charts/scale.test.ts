import fc from "fast-check";
import { expect, test } from "vitest";

import { scaleOver } from "./scale";

test("ticks are round numbers just around the data", () => {
  expect(scaleOver([0.912, 0.987]).ticks).toEqual([0.9, 0.92, 0.94, 0.96, 0.98, 1]);
  expect(scaleOver([0, 0.3]).ticks).toEqual([0, 0.1, 0.2, 0.3]);
  expect(scaleOver([10, 160]).ticks).toEqual([0, 50, 100, 150, 200]);
});

test("a perfect score on its own does not stretch the axis past 1", () => {
  expect(scaleOver([1, 1]).ticks).toEqual([0.95, 1]);
});

test("every value lies on the axis", () => {
  const values = fc.array(
    fc.integer({ min: -5000, max: 5000 }).map((thousandths) => thousandths / 1000),
    { minLength: 1 },
  );
  fc.assert(
    fc.property(values, (all) => {
      const { place } = scaleOver(all);
      return all.every((value) => place(value) > -1e-9 && place(value) < 1 + 1e-9);
    }),
    { seed: 1 },
  );
});
