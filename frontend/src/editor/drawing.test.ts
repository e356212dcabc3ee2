import { expect, test } from "vitest";

import type { Answer } from "./answer";
import { BoxDrawing } from "./boxes/drawing";
import { MaskDrawing } from "./mask/drawing";
import type { Tool } from "./stage/tool";

function open<T extends MaskDrawing | BoxDrawing>(
  Kind: new (photo: { width: number; height: number }, onChange: (answer?: Answer) => void) => T,
  start?: Answer,
) {
  const answers: (Answer | undefined)[] = [];
  const drawing = new Kind({ width: 100, height: 80 }, (answer) => answers.push(answer));
  drawing.adopt(start);
  return { drawing, answers };
}

function drag(tool: Tool, [x, y]: [number, number], ...path: [number, number][]): void {
  const held = tool.press({ x, y, scale: 1, reach: 2, erasing: false });
  for (const [x, y] of path) held.move({ x, y });
  held.finish();
}

const BOX = { x: 10, y: 10, width: 40, height: 30 };

test("a box drawn backward and past the edge is upright and on the photo", () => {
  const { drawing, answers } = open(BoxDrawing);
  drag(drawing, [60.2, 90], [-5, 19.7]);
  expect(answers).toEqual([{ boxes: [{ x: 0, y: 20, width: 60, height: 60 }] }]);
});

test("a tap, or a drag beside the photo, draws no box", () => {
  const { drawing, answers } = open(BoxDrawing);
  drag(drawing, [20, 20], [20.3, 20]);
  drag(drawing, [-30, 20], [-10, 50]);
  expect(answers).toEqual([]);
});

test("a moved box stops at the edge and keeps its size", () => {
  const { drawing } = open(BoxDrawing, { boxes: [BOX] });
  drag(drawing, [30, 25], [200, 30]);
  expect(drawing.boxes).toEqual([{ x: 60, y: 15, width: 40, height: 30 }]);
});

test("a side resizes one way and a corner both, even past the opposite side", () => {
  const { drawing } = open(BoxDrawing, { boxes: [BOX] });
  drag(drawing, [50, 25], [70, 60]);
  expect(drawing.boxes).toEqual([{ ...BOX, width: 60 }]);
  drag(drawing, [10, 10], [80, 5]);
  expect(drawing.boxes).toEqual([{ x: 70, y: 5, width: 10, height: 35 }]);
});

test("a box inside another can be drawn, selected and deleted", () => {
  const { drawing } = open(BoxDrawing, { boxes: [BOX] });
  drag(drawing, [90, 70]);
  drag(drawing, [20, 15], [40, 35]);
  expect(drawing.boxes).toHaveLength(2);
  drag(drawing, [90, 70]);
  drag(drawing, [30, 25]);
  drawing.deleteSelected();
  expect(drawing.boxes).toEqual([BOX]);
});

test("none here is an answer, and undoing everything is not", () => {
  const { drawing, answers } = open(BoxDrawing);
  drawing.noneHere();
  drawing.undo();
  drawing.redo();
  expect(answers).toEqual([{ boxes: [] }, undefined, { boxes: [] }]);
});

test("a new stroke ends redo, and a value from outside can be undone", () => {
  const { drawing, answers } = open(BoxDrawing, { boxes: [BOX] });
  drawing.noneHere();
  drawing.undo();
  drawing.adopt({ cannot_assess: "blurred" });
  expect([drawing.canRedo, drawing.boxes]).toEqual([false, []]);
  drawing.undo();
  expect(answers.at(-1)).toEqual({ boxes: [BOX] });
});

test("a polygon closes on its first corner, and undo takes back one corner while it is open", () => {
  const { drawing, answers } = open(MaskDrawing);
  const tool = drawing.polygon();
  drag(tool, [10, 0]);
  drag(tool, [20, 0]);
  drag(tool, [77, 77]);
  drawing.undo();
  drag(tool, [20, 2]);
  drag(tool, [10, 2.1]);
  expect(answers).toEqual([]);
  drag(tool, [10.5, 0]);
  expect(answers).toEqual([{ mask: { width: 100, height: 80, runs: [10, 10, 90, 10, 7880] } }]);
});

test("an outline can cut away", () => {
  const { drawing, answers } = open(MaskDrawing, { mask: { width: 100, height: 80, runs: [0, 8000] } });
  drawing.cutting.value = true;
  drag(drawing.outline(), [-9, -9], [109, -9], [109, 30], [-9, 30]);
  expect(answers).toEqual([{ mask: { width: 100, height: 80, runs: [3000, 5000] } }]);
});

test("a stroke that changes nothing is no step", () => {
  const { drawing, answers } = open(MaskDrawing, { mask: { width: 100, height: 80, runs: [0, 8000] } });
  drag(drawing.brush({ value: 10 }, false), [20, 20], [40, 40]);
  expect([answers, drawing.canUndo]).toEqual([[], false]);
});

test("a drawing knows whether it began blank, even once undo no longer reaches that far", () => {
  const full = { mask: { width: 100, height: 80, runs: [0, 8000] } };
  const [blank, begun] = [open(MaskDrawing).drawing, open(MaskDrawing, full).drawing];
  for (let step = 0; step < 250; step++) drag(blank.brush({ value: 10 }, step % 2 === 1), [20, 20]);
  expect([blank.beganBlank.value, begun.beganBlank.value]).toEqual([true, false]);
});
