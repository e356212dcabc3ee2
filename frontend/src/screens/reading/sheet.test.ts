import { expect, test } from "vitest";

import type { Ask } from "./server";
import { type Draft, Sheet } from "./sheet";

const RED = { choice: "red" };
const MASK = { mask: { width: 2, height: 1, runs: [1, 1] } };

function ask(question: string, details: Partial<Ask> = {}): Ask {
  return {
    question,
    revision: 0,
    answer: null,
    proposal: null,
    comment: "",
    earlier: null,
    closed: false,
    ...details,
  };
}

function sheetOf(asks: Ask[], draft?: Draft, now?: () => number): Sheet {
  return new Sheet({ id: "a", width: 2, height: 1, submitted_at: null, asks }, draft, () => undefined, now);
}

test("only the choice that leaves nothing unanswered finishes the photo", () => {
  const [body, coating] = [ask("body"), ask("coating")];
  const sheet = sheetOf([body, coating]);
  expect(sheet.choose([coating], RED)).toBe(false);
  expect(sheet.active).toBe(body);
  expect(sheet.choose([body], RED)).toBe(true);
  expect(sheet.choose([body], { choice: "pale" })).toBe(false);
});

test("a choice never accepts another question's proposal on the reader's behalf", () => {
  const [body, coating] = [ask("body"), ask("coating", { proposal: { answer: RED } })];
  const sheet = sheetOf([body, coating]);
  expect(sheet.choose([body], RED)).toBe(false);
  expect(sheet.obstacle).toBeUndefined();
});

test("a proposed drawing is looked at before it is accepted", () => {
  const [tongue, coating] = ["tongue", "coating"].map((key) => ask(key, { proposal: { answer: MASK } })) as [
    Ask,
    Ask,
  ];
  const sheet = sheetOf([tongue, coating]);
  expect(sheet.obstacle).toBe(coating);
  sheet.visit(coating);
  expect(sheet.obstacle).toBeUndefined();
});

test("a correction holds only what changed, with the revision that it replaces", () => {
  const [body, coating] = [
    ask("body", { answer: RED, revision: 2 }),
    ask("coating", { answer: RED, revision: 1 }),
  ];
  const sheet = sheetOf([body, coating]);
  sheet.set(body, { choice: "pale" });
  sheet.set(coating, { choice: "red" });
  expect(sheet.replies()).toEqual([
    { question: "body", answer: { choice: "pale" }, revision: 2, seconds: 0 },
  ]);
});

test("time goes to the question at hand, and leaves out long pauses and hidden tabs", () => {
  let now = 100;
  const [body, coating] = [ask("body"), ask("constructor")];
  const sheet = sheetOf([body, coating], { answers: [], seconds: [["body", 1]] }, () => now);
  sheet.clock(true);
  now += 3;
  sheet.choose([body], RED);
  now += 2;
  sheet.clock(false);
  now += 500;
  sheet.clock(true);
  now += 3600;
  sheet.choose([coating], RED);
  expect(sheet.replies().map(({ seconds }) => seconds)).toEqual([1 + 3, 2 + 60]);
});
