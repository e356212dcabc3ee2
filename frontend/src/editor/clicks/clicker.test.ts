import { afterEach, beforeEach, expect, test, vi } from "vitest";

import type { Answer, Mask } from "../answer";
import { MaskDrawing } from "../mask/drawing";
import { Clicker } from "./clicker";
import type { Prompt } from "./service";

const PHOTO = { width: 100, height: 80 };
/** The top `rows` lines of the photo. */
const top = (rows: number): Mask => ({ ...PHOTO, runs: [0, 100 * rows, 100 * (80 - rows)] });

/** A server whose nth answer is the top 10 n lines, and takes 100 ms. */
async function open(
  readiness: { ready: boolean; obstacle: string | null } = { ready: true, obstacle: null },
) {
  const answers: (Answer | undefined)[] = [];
  const asked: Prompt[] = [];
  const drawing = new MaskDrawing(PHOTO, (answer) => answers.push(answer));
  drawing.adopt(undefined);
  const service = {
    prepare: vi.fn(() => Promise.resolve({ ...readiness })),
    answer: vi.fn((prompt: Prompt) => {
      const mask = top(10 * asked.push(prompt));
      return new Promise<{ mask: Mask }>((resolve) => setTimeout(() => resolve({ mask }), 100));
    }),
  };
  const clicker = new Clicker(drawing, service);
  clicker.start();
  await pass(0);
  return { clicker, drawing, answers, asked, service, readiness };
}

function press(clicker: Clicker, [x, y]: [number, number], to?: [number, number]): void {
  const held = clicker.press({ x, y, scale: 1, reach: 2, erasing: false });
  if (to) held.move({ x: to[0], y: to[1] });
  held.finish();
}

const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const BOX = { x: 10, y: 0, width: 50, height: 30 };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a click beside the mask adds and one on it takes away, after the box and the clicks before", async () => {
  const { clicker, asked, answers } = await open();
  press(clicker, [60, 30], [10, -5]);
  await pass(100);
  press(clicker, [50, 15]);
  await pass(100);
  press(clicker, [20, 15], [21, 16]);
  await pass(100);
  const clicks = [
    { x: 50, y: 15, inside: true },
    { x: 20, y: 15, inside: false },
  ];
  expect(asked.at(-1)).toEqual({ box: BOX, clicks });
  expect(answers).toEqual([{ mask: top(10) }, { mask: top(20) }, { mask: top(30) }]);
});

test("undo takes back a click together with its mask", async () => {
  const { clicker, drawing, answers } = await open();
  press(clicker, [10, 0], [60, 30]);
  press(clicker, [50, 60]);
  await pass(200);
  drawing.undo();
  expect(answers.at(-1)).toEqual({ mask: top(10) });
  expect(clicker.prompt).toEqual({ box: BOX, clicks: [] });
});

test("a box drawn while the photo is being prepared is answered once it is ready", async () => {
  const { clicker, answers, readiness } = await open({ ready: false, obstacle: null });
  press(clicker, [10, 0], [60, 30]);
  await pass(3000);
  expect(answers).toEqual([]);
  readiness.ready = true;
  await pass(600);
  expect(answers).toEqual([{ mask: top(10) }]);
});

test.each([
  ["the mask was changed", (_: Clicker, drawing: MaskDrawing) => drawing.replace({ ...drawing.region })],
  ["another tool was picked", (clicker: Clicker) => clicker.stop()],
])("an answer that comes after %s is dropped", async (_, meanwhile) => {
  const { clicker, drawing, answers } = await open();
  press(clicker, [10, 0], [60, 30]);
  meanwhile(clicker, drawing);
  await pass(100);
  expect(answers).not.toContainEqual({ mask: top(10) });
  expect(clicker.waiting.value).toEqual([]);
});

test("a double click counts once, and a click off the photo not at all", async () => {
  const { clicker, asked } = await open();
  press(clicker, [50, 5]);
  await pass(150);
  press(clicker, [50, 5]);
  press(clicker, [-3, 5]);
  await pass(500);
  expect(asked).toHaveLength(1);
});

test("a failed request is reported, and the next click is tried afresh", async () => {
  const { clicker, service, answers } = await open();
  service.answer.mockRejectedValueOnce(new Error("Offline."));
  press(clicker, [50, 5]);
  await pass(0);
  expect(clicker.fault.value).toBe("Offline.");
  press(clicker, [20, 5]);
  await pass(100);
  expect([clicker.fault.value, answers]).toEqual([undefined, [{ mask: top(10) }]]);
});

test("the server is asked again soon for the photo leased meanwhile, and never once the tool is put down", async () => {
  const { clicker, service } = await open();
  await pass(5000);
  expect(service.prepare).toHaveBeenCalledTimes(2);
  clicker.stop();
  await pass(100_000);
  expect(service.prepare).toHaveBeenCalledTimes(2);
});
