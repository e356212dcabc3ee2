import type { Answer } from "../../editor";
import { formatNumber, nameAmong } from "../../i18n";
import { base } from "../../i18n/base";
import { t } from "../../i18n/reading";
import { MOST_LEFT, type Question } from "./server";

export function describe(answer: Answer, question: Question | undefined): string {
  if ("choice" in answer) return nameAmong(question?.options, answer.choice);
  if ("boxes" in answer) return answer.boxes.length > 0 ? t.boxes(answer.boxes.length) : t.noneHere;
  if ("mask" in answer) return answer.mask.runs.length > 1 ? t.drawn : t.noneHere;
  return base.cannotAssess;
}

export function leftText(left: number): string {
  return formatNumber(left) + (left < MOST_LEFT ? "" : "+");
}

export function optionsOf(question: Question) {
  return (question.options ?? []).filter(({ retired }) => !retired);
}

/** Questions have no setting for this, so it goes by their names. */
export function isAboutColor({ kind, key, en = "", zh = "" }: Question): boolean {
  return kind === "choice" && /colou?r|色/i.test(key + en + zh);
}
