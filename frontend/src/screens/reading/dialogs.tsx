import { useState } from "preact/hooks";

import { base } from "../../i18n/base";
import { t } from "../../i18n/reading";
import { useStudy } from "../../shell";
import { Dialog } from "../../ui/Dialog";
import { Shortcut } from "../../ui/Shortcut";
import { submitOnLastChoice } from "./settings";

interface Closable {
  onClose: () => void;
}

export function ColorReminder({ onClose }: Closable) {
  return (
    <Dialog title={t.colorTitle} onClose={onClose}>
      <div class="stack">
        <p>{t.colorWhy}</p>
        <ul class="reading-list">
          {Object.values(t.colorSteps).map((step) => (
            <li key={step}>{step}</li>
          ))}
        </ul>
        <div class="row end">
          <button type="button" class="button primary" onClick={onClose}>
            {t.colorDone}
          </button>
        </div>
      </div>
    </Dialog>
  );
}

interface CannotAssessProps extends Closable {
  /** The photo has other questions too. */
  several: boolean;
  onAnswer: (reason: string, forAll: boolean) => void;
}

export function CannotAssessDialog({ several, onAnswer, onClose }: CannotAssessProps) {
  const [forAll, setForAll] = useState(false);
  const [own, setOwn] = useState("");
  const reasons = Object.values(t.reasons);

  function answer(reason: string): void {
    onClose();
    onAnswer(reason, forAll);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const reason = reasons[Number(event.key) - 1];
    if (!reason) return;
    event.preventDefault();
    answer(reason);
  }

  return (
    <Dialog title={t.whyNot} onClose={onClose}>
      <div class="stack">
        {several && (
          <label class="check">
            <input
              type="checkbox"
              checked={forAll}
              onChange={() => setForAll(!forAll)}
              onKeyDown={onKeyDown}
            />
            {t.forAllQuestions}
          </label>
        )}
        <div class="stack tight">
          {reasons.map((reason, index) => (
            <button
              key={reason}
              type="button"
              class="button reading-option"
              onClick={() => answer(reason)}
              onKeyDown={onKeyDown}
            >
              <Shortcut name={String(index + 1)} />
              <span>{reason}</span>
            </button>
          ))}
        </div>
        <form
          class="reading-own-reason"
          onSubmit={(event) => {
            event.preventDefault();
            answer(own.trim());
          }}
        >
          <input
            aria-label={t.otherReason}
            placeholder={t.otherReason}
            required
            maxLength={500}
            value={own}
            onInput={(event) => setOwn(event.currentTarget.value)}
          />
          <button class="button">{base.save}</button>
        </form>
      </div>
    </Dialog>
  );
}

export function NoteDialog({ onSend, onClose }: Closable & { onSend: (text: string) => void }) {
  const [text, setText] = useState("");
  return (
    <Dialog title={t.noteTitle} onClose={onClose}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          onSend(text.trim());
          onClose();
        }}
      >
        <label class="field">
          <span>{t.noteLabel}</span>
          <textarea
            rows={4}
            maxLength={2000}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        </label>
        <p class="hint">{t.noteHint}</p>
        <div class="row end">
          <button type="button" class="button" onClick={onClose}>
            {base.cancel}
          </button>
          <button class="button primary" disabled={text.trim() === ""}>
            {t.send}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

const SHORTCUTS = {
  reading: {
    choose: ["1–9"],
    proceed: ["Enter"],
    question: ["J", "K"],
    cannot: ["C"],
    guide: ["I"],
    back: ["Z"],
    skip: ["S"],
    note: ["N"],
    zoom: ["+", "−", "0"],
  },
  drawing: {
    tools: ["W", "O", "P", "B", "E", "M"],
    size: ["[", "]"],
    mend: ["F", "L"],
    cut: ["X"],
    remove: ["Delete"],
    bare: ["H"],
    undo: ["Ctrl+Z", "Ctrl+Y"],
    crosshair: ["←", "↑", "↓", "→"],
    press: ["Space"],
  },
} as const;

export function HelpDialog({ onClose }: Closable) {
  const study = useStudy();
  const draws = study.questions.some(
    ({ kind, answered_by }) => kind !== "choice" && study.holds(answered_by),
  );
  return (
    <Dialog title={t.helpTitle} onClose={onClose} wide={draws}>
      <div class="stack">
        <label class="check">
          <input
            type="checkbox"
            checked={submitOnLastChoice.value}
            onChange={(event) => (submitOnLastChoice.value = event.currentTarget.checked)}
          />
          {t.submitOnLastChoice}
        </label>
        <div class="reading-help">
          <ShortcutList title={t.title} keys={SHORTCUTS.reading} meanings={t.readingKeys} />
          {draws && <ShortcutList title={t.drawing} keys={SHORTCUTS.drawing} meanings={t.drawingKeys} />}
        </div>
        <p class="hint">{t.gestures}</p>
      </div>
    </Dialog>
  );
}

function ShortcutList<Name extends string>(props: {
  title: string;
  keys: Record<Name, readonly string[]>;
  meanings: Record<Name, string>;
}) {
  return (
    <section class="stack tight">
      <h3>{props.title}</h3>
      <dl class="stack tight">
        {(Object.keys(props.keys) as Name[]).map((name) => (
          <div key={name}>
            <dt>{props.meanings[name]}</dt>
            <dd>
              {props.keys[name].map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
