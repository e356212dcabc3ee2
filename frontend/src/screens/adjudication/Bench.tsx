import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";

import type { Action } from "../../api";
import { clicksOnCase, download, Editor, Swatch, Viewer } from "../../editor";
import { instructionsOf } from "../../i18n";
import { t } from "../../i18n/adjudication";
import { t as labels } from "../../i18n/labels";
import { type Question, useStudy } from "../../shell";
import { keepFocus, useKeys } from "../../ui/keys";
import { Shortcut } from "../../ui/Shortcut";
import { Problem, Spinner } from "../../ui/Status";
import { type CaseFile, CaseRecord } from "../cases/CaseRecord";
import { pictureOf } from "../cases/Thumbnail";
import { answerOf, ruleText } from "../cases/wording";
import { type Candidate, candidatesOf, firstChoice, type Ruling } from "./candidates";
import { Comparison, LayoutSwitch } from "./Comparison";
import type { Draft } from "./draft";
import { OtherRulings } from "./OtherRulings";

interface Props {
  question: Question;
  file: CaseFile;
  rule: Action<[Ruling]>;
  draft: Draft | undefined;
  onDraft: (draft: Draft | undefined) => void;
  children: ComponentChildren;
}

/** The photo under its readings, and beside it every way to rule. */
export function Bench({ question, file, rule, draft, onDraft, children }: Props) {
  const study = useStudy().key;
  const picture = pictureOf(study, file.case.photo, file);
  const candidates = candidatesOf(question, file);
  const [chosenId, setChosenId] = useState<string>();
  const chosen = candidates.find(({ id }) => id === chosenId) ?? firstChoice(candidates);
  const drawn = question.kind !== "choice";
  const ruling: Ruling | undefined = draft
    ? draft.answer && { action: "edit", answer: draft.answer }
    : chosen?.ruling;

  // Work under review starts out chosen, so a second Enter could approve a photo that nobody has seen.
  const seen = typeof useMemo(() => download(picture.url), [picture.url]).value === "object";

  function confirm(): void {
    if (ruling && seen) rule.run(ruling);
  }
  function edit(): void {
    const start = chosen?.answer ?? (file.answer && answerOf({ answer: file.answer }));
    onDraft({ answer: start && question.kind in start ? start : undefined });
  }
  const digits = candidates.slice(0, 9).map(({ id }, index) => [index + 1, () => setChosenId(id)] as const);
  useKeys({ Enter: confirm, ...(!draft && { ...Object.fromEntries(digits), e: () => drawn && edit() }) });

  const { status } = file.case;
  const instructions = instructionsOf(question);
  return (
    <>
      <div class="case-desk-photo">
        {draft ? (
          <Editor
            picture={picture}
            kind={question.kind}
            clicks={clicksOnCase(study, file.case.id)}
            value={draft.answer}
            onChange={(answer) => onDraft({ answer })}
          />
        ) : (
          <Comparison picture={picture} candidates={drawn ? candidates : []} chosen={chosen} />
        )}
      </div>
      <div class="case-desk-panel ruling-panel">
        <div class="stack">
          {children}
          {status !== "disputed" && status !== "in_review" && (
            <p class="notice">{status === "pending" ? t.stillPending : t.settled}</p>
          )}
          <div class="stack tight" role="presentation" onMouseDown={keepFocus}>
            <div class="row spread">
              <h2>{draft ? t.editing : t.choose}</h2>
              <span class="hint">{ruleText(question)}</span>
            </div>
            {draft ? (
              <p class="hint">{t.editingHint}</p>
            ) : (
              <Candidates candidates={candidates} chosen={chosen} drawn={drawn} onChoose={setChosenId} />
            )}
            <Problem error={rule.error} />
            <div class="ruling-buttons">
              <button
                type="button"
                class="button primary"
                aria-disabled={!ruling || !seen || rule.busy}
                onClick={confirm}
              >
                {ruling?.action === "approve" ? t.approve : t.confirm}
                {rule.busy ? <Spinner /> : <Shortcut name="Enter" />}
              </button>
              {draft ? (
                <button type="button" class="button" onClick={() => onDraft(undefined)}>
                  {t.discard}
                </button>
              ) : (
                drawn && (
                  <button type="button" class="button" onClick={edit}>
                    {candidates.length > 0 ? t.edit : t.draw} <Shortcut name="E" />
                  </button>
                )
              )}
            </div>
          </div>
          {!draft && <OtherRulings rule={rule} />}
          {!draft && drawn && candidates.length > 1 && <LayoutSwitch />}
        </div>
        <div class="stack">
          {draft && candidates.length > 0 && (
            <div class="ruling-reference">
              <Viewer picture={picture} layers={candidates} difference />
            </div>
          )}
          {instructions && (
            <details>
              <summary>{t.instructions}</summary>
              <p class="ruling-instructions">{instructions}</p>
            </details>
          )}
          <section class="stack tight">
            <h2>{labels.record}</h2>
            <CaseRecord question={question} file={file} />
          </section>
        </div>
      </div>
    </>
  );
}

interface CandidatesProps {
  candidates: readonly Candidate[];
  chosen: Candidate | undefined;
  drawn: boolean;
  onChoose: (id: string) => void;
}

function Candidates({ candidates, chosen, drawn, onChoose }: CandidatesProps) {
  if (candidates.length === 0) return <p class="muted">{t.noReadings}</p>;
  return (
    <div class="ruling-candidates" role="group" aria-label={t.choose}>
      {candidates.map((candidate, index) => (
        <button
          key={candidate.id}
          type="button"
          class="button"
          aria-pressed={candidate === chosen}
          onClick={() => onChoose(candidate.id)}
        >
          {index < 9 && <Shortcut name={String(index + 1)} />}
          {drawn && <Swatch style={index} />}
          <span>{candidate.label}</span>
          <small>{candidate.detail}</small>
        </button>
      ))}
    </div>
  );
}
