import { expect, test } from "vitest";

import { blankDraft, blankOption, changesTo, draftOf, movesConsensus, questionOf } from "./draft";
import { renamed } from "./naming";
import { writeRule } from "./rule";

const stored = {
  ...questionOf(blankDraft()),
  key: "color",
  options: [
    { en: "Pale", zh: "淡白", key: "pale", retired: false },
    { en: "Red", zh: "红", key: "red", retired: false },
  ],
};

test("an untouched draft changes nothing, even with an empty row added", () => {
  const draft = draftOf(stored);
  expect(changesTo(stored, { ...draft, options: [...draft.options, blankOption(2)] })).toEqual({});
});

test("reordering options needs no preview, and a new threshold does", () => {
  const draft = draftOf(stored);
  const reordered = changesTo(stored, { ...draft, options: draft.options.toReversed() });
  expect(reordered.options?.map((option) => option.key)).toEqual(["red", "pale"]);
  expect(movesConsensus(reordered)).toBe(false);
  expect(movesConsensus(changesTo(stored, { ...draft, min_dice: 0.8 }))).toBe(true);
});

test("a key follows the name until the user types their own", () => {
  const chinese = renamed({ key: "" }, { zh: "苔 厚" });
  expect(chinese.key).toBe("苔_厚");
  const english = renamed(chinese, { en: "Coating (thick)" });
  expect(english.key).toBe("coating_thick");
  expect(renamed(renamed(english, { key: "ct" }), { en: "Thickness" }).key).toBe("ct");
});

test("fewer seats lower how many must agree", () => {
  expect(writeRule({ needed: 3, seats: 2 })).toBe("2 of 2");
});
