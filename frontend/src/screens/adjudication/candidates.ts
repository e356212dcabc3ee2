import type { Schemas } from "../../api";
import type { Answer } from "../../editor";
import { localized } from "../../i18n";
import { t } from "../../i18n/adjudication";
import type { Question } from "../../shell";
import { type CaseFile, roundReadings } from "../cases/CaseRecord";
import { answerOf, answerText } from "../cases/wording";

export type Ruling = Omit<Schemas["RulingRequest"], "version">;

/** An answer that one key makes final. */
export interface Candidate {
  id: string;
  label: string;
  detail: string;
  answer: Answer;
  ruling: Ruling;
}

/** A choice offers its options, under the same digits as in the reading room. A drawing offers each reading. */
export function candidatesOf(question: Question, file: CaseFile): Candidate[] {
  return question.kind === "choice" ? options(question, file) : drawings(question, file);
}

/** Only work under review starts out chosen. On a dispute, that would nudge the adjudicator. */
export function firstChoice(candidates: readonly Candidate[]): Candidate | undefined {
  return candidates.find(({ ruling }) => ruling.action === "approve");
}

function options(question: Question, file: CaseFile): Candidate[] {
  return question.options.flatMap((option) => {
    const readings = roundReadings(file).filter(({ answer }) => answer.choice === option.key);
    if (option.retired && readings.length === 0) return [];
    const answer = { choice: option.key };
    const agreed = file.case.status === "in_review" && file.answer?.choice === option.key;
    const ruling: Ruling = readings[0]
      ? { action: "pick", reading: readings[0].id }
      : { action: "edit", answer };
    return {
      id: option.key,
      label: localized(option),
      detail: readings.map(({ reader }) => reader).join(" · "),
      answer,
      ruling: agreed ? { action: "approve" } : ruling,
    };
  });
}

function drawings(question: Question, file: CaseFile): Candidate[] {
  const { status } = file.case;
  const same = ({ answer }: { answer: Schemas["Answer"] }) =>
    JSON.stringify(answer) === JSON.stringify(file.answer);
  const readings = roundReadings(file);
  const picks = readings.map((reading): Candidate => ({
    id: String(reading.id),
    label: reading.reader,
    detail: answerText(question, reading.answer),
    answer: answerOf(reading),
    ruling:
      status === "in_review" && same(reading)
        ? { action: "approve" }
        : { action: "pick", reading: reading.id },
  }));
  if (!file.answer || (status !== "final" && readings.some(same))) return picks;
  const merged: Candidate = {
    id: "merged",
    label: t.starts[status === "in_review" ? "agreed" : status === "final" ? "final" : "suggestion"],
    detail: answerText(question, file.answer),
    answer: answerOf({ answer: file.answer }),
    ruling: status === "in_review" ? { action: "approve" } : { action: "edit", answer: file.answer },
  };
  return [...picks, merged];
}
