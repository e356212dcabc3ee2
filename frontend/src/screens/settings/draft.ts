import type { Schemas } from "../../api";
import type { Question } from "../../shell";

/** `row` stays with an option as it moves. Only an option that is not `stored` can change its key. */
export type OptionDraft = Required<Schemas["Option"]> & { row: number; stored: boolean };
export type Draft = Omit<Question, "options"> & { options: OptionDraft[] };

const DECIDE_CONSENSUS = ["rule", "min_dice", "min_iou", "read_all", "review"];

export function blankOption(row: number): OptionDraft {
  return { row, stored: false, key: "", en: "", zh: "", retired: false };
}

export function optionDrafts(stored: readonly Schemas["Option"][]): OptionDraft[] {
  return stored.map((option, row) => ({ ...blankOption(row), ...option, stored: true }));
}

/** Rows that were left empty are dropped. */
export function optionsOf(drafts: readonly OptionDraft[]): Required<Schemas["Option"]>[] {
  return drafts
    .filter(({ key, en, zh }) => key || en || zh)
    .map(({ key, en, zh, retired }) => ({ key, en, zh, retired }));
}

/** What a study file gets when it names only the kind. */
export function usualFor(kind: Question["kind"]) {
  return kind === "choice"
    ? ({ kind, answered_by: "physician", rule: "2 of 3", show_proposals: false } as const)
    : ({ kind, answered_by: "annotator", rule: "1 of 1", show_proposals: true } as const);
}

export function blankDraft(): Draft {
  return {
    ...usualFor("choice"),
    key: "",
    en: "",
    zh: "",
    instructions_en: "",
    instructions_zh: "",
    options: [blankOption(0), blankOption(1)],
    ordered: false,
    within: null,
    hide_outside: false,
    min_dice: 0.9,
    min_iou: 0.5,
    read_all: false,
    review: false,
    segmenter: "",
    repeat_share: 0,
    reference_share: 0.05,
    retired: false,
  };
}

export function draftOf(question: Question): Draft {
  return { ...question, options: optionDrafts(question.options) };
}

export function questionOf(draft: Draft): Question {
  const isChoice = draft.kind === "choice";
  return {
    ...draft,
    options: isChoice ? optionsOf(draft.options) : [],
    ordered: isChoice && draft.ordered,
    segmenter: draft.kind === "mask" ? draft.segmenter : "",
  };
}

/** Only what differs is sent, so that another lead's change to a different setting is not undone. */
export function changesTo(stored: Question, draft: Draft): Partial<Question> {
  const before: Record<string, unknown> = questionOf(draftOf(stored));
  const entries = Object.entries(questionOf(draft));
  return Object.fromEntries(
    entries.filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name])),
  );
}

export function movesConsensus(changes: Partial<Question>): boolean {
  return DECIDE_CONSENSUS.some((name) => name in changes);
}
