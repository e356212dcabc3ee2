import { useLayoutEffect, useRef } from "preact/hooks";

import { instructionsOf, localized } from "../../i18n";
import { base } from "../../i18n/base";
import { t } from "../../i18n/reading";
import { Icon } from "../../ui/Icon";
import { Shortcut } from "../../ui/Shortcut";
import type { Ask, Question } from "./server";
import type { Sheet } from "./sheet";
import { describe, optionsOf } from "./wording";

interface Props {
  sheet: Sheet;
  ask: Ask;
  question: Question;
  disabled: boolean;
  onChoose: (option: string) => void;
  onOpen: (dialog: "cannot" | "guide") => void;
}

const TICK = "M5 12.5l4.5 4.5L19 7.5";

export function QuestionPanel({ sheet, ask, question, disabled, onChoose, onOpen }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const active = ask === sheet.active;
  useLayoutEffect(() => {
    if (active) element.current?.scrollIntoView({ block: "nearest" });
  }, [active]);

  const name = localized(question);
  const answer = sheet.answerTo(ask);
  const proposed = sheet.showsProposal(ask);
  const summary = answer ? describe(answer, question) : "";
  // A proposal of nothing leaves no mark on the photo, so it is spelled out.
  const proposalSummary = summary === t.noneHere ? t.proposalOfNothing : t.proposal;
  const instructions = instructionsOf(question) || (ask.proposal ? t.howToCheck : t.howTo[question.kind]);
  const changed = ask.answer && JSON.stringify(answer) !== JSON.stringify(ask.answer);

  return (
    <div
      ref={element}
      class={active ? "reading-question active" : "reading-question"}
      role="group"
      aria-label={name}
    >
      <button type="button" class="reading-heading" aria-current={active} onClick={() => sheet.visit(ask)}>
        <strong>{name}</strong>
        <span>{proposed ? proposalSummary : summary}</span>
      </button>
      <div class="reading-body">
        {ask.comment && <p class="reading-remark">{t.sentBack(ask.comment)}</p>}
        {instructions && <p class="hint reading-instructions">{instructions}</p>}
        {question.kind === "choice" && (
          <div class="reading-options">
            {optionsOf(question).map((option, index) => {
              const chosen = answer !== undefined && "choice" in answer && answer.choice === option.key;
              return (
                <button
                  key={option.key}
                  type="button"
                  class={chosen && proposed ? "button reading-option proposed" : "button reading-option"}
                  aria-pressed={chosen}
                  aria-disabled={disabled}
                  aria-keyshortcuts={active && index < 9 ? String(index + 1) : undefined}
                  onClick={() => !disabled && onChoose(option.key)}
                >
                  {index < 9 && <Shortcut name={String(index + 1)} />}
                  <span>{localized(option)}</span>
                  {chosen && <Icon path={TICK} />}
                </button>
              );
            })}
          </div>
        )}
        <div class="reading-extras">
          <button
            type="button"
            class="button quiet small"
            aria-pressed={answer !== undefined && "cannot_assess" in answer}
            aria-disabled={disabled}
            onClick={() => !disabled && onOpen("cannot")}
          >
            <Shortcut name="C" />
            {base.cannotAssess}
          </button>
          <button type="button" class="button quiet small" onClick={() => onOpen("guide")}>
            <Shortcut name="I" />
            {t.guide}
          </button>
          {changed && ask.answer && (
            <button type="button" class="button quiet small" onClick={() => sheet.set(ask, undefined)}>
              {t.revert(describe(ask.answer, question))}
            </button>
          )}
        </div>
      </div>
    </div>
  );
}
