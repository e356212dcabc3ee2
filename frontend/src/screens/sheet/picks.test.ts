import { expect, test } from "vitest";

import { pickOf, pickText } from "./picks";

const PHOTO = { width: 200, height: 100 };

test("a press that hardly moves is a point, and one beside the photo is nothing", () => {
  const tremor = [
    { x: 10.7, y: 20.2 },
    { x: 12, y: 21 },
  ];
  expect(pickText(pickOf(tremor, 5, PHOTO) ?? [])).toBe("10,20");
  expect(pickOf([{ x: -8, y: 20 }], 5, PHOTO)).toBeUndefined();
});

test("a long outline keeps its corners, and stays on the photo", () => {
  const steps = Array.from({ length: 50 }, (_, index) => index);
  const triangle = [
    ...steps.map((step) => ({ x: 10 + step, y: 10 })),
    ...steps.map((step) => ({ x: 60, y: 10 + 2 * step })),
  ];
  const pick = pickOf(triangle, 5, PHOTO) ?? [];
  expect(pick).toHaveLength(24);
  expect(pick).toContainEqual({ x: 10, y: 10 });
  expect(pick).toContainEqual({ x: 60, y: 10 });
  expect(Math.max(...pick.map(({ y }) => y))).toBe(99);
});
