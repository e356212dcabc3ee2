import type { Schemas } from "../../api";
import type { Answer } from "../../editor";
import { nameAmong } from "../../i18n";
import { t } from "../../i18n/labels";
import type { Question } from "../../shell";
import { parseRule } from "../settings/rule";

export function optionName(question: Pick<Question, "options">, key: string): string {
  return nameAmong(question.options, key);
}

export function ruleText({ rule }: Question): string {
  const { needed, seats } = parseRule(rule);
  return t.rule(needed, seats);
}

/** The schema makes all four forms optional. The server sends exactly one. */
export function answerOf(holder: { answer: Schemas["Answer"] }): Answer {
  return holder.answer as Answer;
}

export function answerText(
  question: Pick<Question, "options">,
  { choice, boxes, mask, cannot_assess }: Schemas["Answer"],
): string {
  if (choice !== undefined) return optionName(question, choice);
  if (boxes) return t.boxes(boxes.length);
  if (mask) return mask.runs.length > 1 ? t.mask : t.emptyMask;
  return t.cannotAssess(cannot_assess ?? "");
}

/** A case in a few words: its final label, or else its status. */
export function caseText(question: Question, { status, choice, sketch }: Schemas["Case"]): string {
  if (status !== "final") return t.statuses[status ?? "hidden"];
  if (question.kind === "choice") return optionName(question, choice ?? "");
  if (question.kind === "boxes") return t.boxes(sketch?.length ?? 0);
  return sketch?.length ? t.statuses.final : t.emptyMask;
}
