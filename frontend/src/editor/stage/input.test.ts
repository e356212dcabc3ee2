import { expect, test } from "vitest";

import type { Point } from "../answer";
import { Input } from "./input";
import type { Tool } from "./tool";
import { FIT } from "./view";

// The fitted photo is a tenth of its size, 8 pixels in from the viewport's corner.
const scene = { photo: { width: 4000, height: 3000 }, viewport: { width: 416, height: 316 } };

function stage() {
  const strokes: Point[][] = [];
  const tool: Tool = {
    cursorAt: () => "",
    press(start) {
      const path: Point[] = [];
      const move = ({ x, y }: Point) => path.push({ x: Math.round(x), y: Math.round(y) });
      move(start);
      return { move, finish: () => strokes.push(path), cancel: () => undefined };
    },
  };
  const view = { value: FIT };
  return { input: new Input(() => ({ scene, view, tool })), strokes, view };
}

const pointer = (type: string, id: number) => (x: number, y: number) => ({ id, type, button: 0, x, y });
const [mouse, pen, thumb, finger] = [
  pointer("mouse", 1),
  pointer("pen", 2),
  pointer("touch", 3),
  pointer("touch", 4),
];

test("zooming keeps the photo still under the pointer, and strokes stay in photo pixels", () => {
  const { input, strokes } = stage();
  input.zoom(5, { x: 108, y: 58 });
  input.down(mouse(108, 58));
  input.move(mouse(158, 68));
  input.up(1);
  expect(strokes).toEqual([
    [
      { x: 1000, y: 500 },
      { x: 1100, y: 520 },
    ],
  ]);
});

test("a pinch zooms and leaves no mark, even when one finger stays down", () => {
  const { input, strokes, view } = stage();
  input.down(thumb(190, 150));
  input.move(thumb(188, 150));
  input.down(finger(228, 150));
  input.move(thumb(148, 150));
  input.move(finger(268, 150));
  input.up(4);
  input.move(thumb(100, 100));
  input.up(3);
  expect(view.value.zoom).toBeCloseTo(3);
  expect(strokes).toEqual([]);
});

test("a stray second finger does not undo a long stroke", () => {
  const { input, strokes } = stage();
  input.down(thumb(8, 8));
  input.move(thumb(108, 8));
  input.down(finger(300, 300));
  expect(strokes).toEqual([
    [
      { x: 0, y: 0 },
      { x: 1000, y: 0 },
    ],
  ]);
});

test("the hand that holds a pen neither draws nor moves the photo under it", () => {
  const { input, strokes, view } = stage();
  input.down(thumb(300, 300));
  input.down(pen(18, 18));
  input.down(finger(320, 300));
  input.move(thumb(200, 200));
  input.move(finger(400, 300));
  input.up(2);
  expect(strokes).toEqual([[{ x: 100, y: 100 }]]);
  expect(view.value).toEqual(FIT);
});

test("the keyboard draws from the center", () => {
  const { input, strokes } = stage();
  input.toggle();
  input.nudge({ x: 10, y: 0 });
  input.toggle();
  expect(strokes).toEqual([
    [
      { x: 2000, y: 1500 },
      { x: 2100, y: 1500 },
    ],
  ]);
});

test("zooming all the way out centers the photo again", () => {
  const { input, view } = stage();
  input.zoom(8, { x: 10, y: 10 });
  input.zoom(0.01, { x: 400, y: 300 });
  expect(view.value).toEqual(FIT);
});
