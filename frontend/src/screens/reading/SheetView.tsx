import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { type Answer, clicksOnAssignment, download, Editor, Viewer } from "../../editor";
import { t } from "../../i18n/reading";
import { useStudy } from "../../shell";
import { Icon } from "../../ui/Icon";
import { keepFocus, type Keys, useKeys } from "../../ui/keys";
import { Shortcut } from "../../ui/Shortcut";
import type { Desk } from "./desk";
import { DeskStatus, Refusals } from "./DeskStatus";
import { CannotAssessDialog, ColorReminder, HelpDialog, NoteDialog } from "./dialogs";
import { GuideDialog } from "./GuideDialog";
import { QuestionPanel } from "./QuestionPanel";
import { type Ask, pictureOf } from "./server";
import { colorReminded, submitOnLastChoice } from "./settings";
import type { Sheet } from "./sheet";
import { isAboutColor, optionsOf } from "./wording";

interface Props {
  desk: Desk;
  sheet: Sheet;
}

/** The second click of a double click comes sooner than anyone can judge the photo that the first one brought. */
const DOUBLE_CLICK_MS = 300;
/** With more options than this in all, only the question at hand shows its own. */
const OPTIONS_THAT_FIT = 10;

export function SheetView({ desk, sheet }: Props) {
  const study = useStudy().key;
  const room = useRef<HTMLDivElement>(null);
  const shownAt = useRef(0);
  const [dialog, setDialog] = useState<"cannot" | "guide" | "note" | "help">();
  const close = () => setDialog(undefined);
  const [noted, setNoted] = useState<string>();

  const picture = pictureOf(study, sheet.assignment);
  const visible = typeof useMemo(() => download(picture.url), [picture.url]).value === "object";
  const asked = sheet.assignment.asks.flatMap((ask) => {
    const question = desk.questions.value.get(ask.question);
    return question ? [{ ask, question }] : [];
  });
  const { active, obstacle } = sheet;
  const question = desk.questions.value.get(active.question);
  const reminding = !colorReminded.value && asked.some(({ question }) => isAboutColor(question));

  // Focus may still be on the link that led here, where Enter would follow it again.
  useLayoutEffect(() => room.current?.focus(), []);
  useLayoutEffect(() => void (shownAt.current = performance.now()), [sheet, active]);
  useEffect(() => {
    const follow = () => sheet.clock(visible && !reminding && !document.hidden);
    follow();
    document.addEventListener("visibilitychange", follow);
    return () => document.removeEventListener("visibilitychange", follow);
  }, [sheet, visible, reminding]);

  // Two keys can arrive between two renders, and the second must not answer a photo that is not on screen.
  const onScreen = () => visible && desk.sheet.peek() === sheet;

  function choose(asks: Ask[], answer: Answer): void {
    if (onScreen() && sheet.choose(asks, answer) && submitOnLastChoice.value) desk.submit();
  }

  function proceed(): void {
    if (!onScreen()) return;
    if (sheet.obstacle) sheet.visit(sheet.obstacle);
    else desk.submit();
  }

  function note(text: string): void {
    desk.note(text);
    setNoted(sheet.assignment.id);
  }

  const keys: Keys = {
    Enter: proceed,
    j: () => sheet.step(1),
    k: () => sheet.step(-1),
    z: () => desk.back(),
    s: () => desk.skip(),
    c: () => !active.closed && setDialog("cannot"),
    i: () => setDialog("guide"),
    n: () => setDialog("note"),
    "?": () => setDialog("help"),
  };
  (question ? optionsOf(question) : []).slice(0, 9).forEach(({ key }, index) => {
    keys[index + 1] = () => !active.closed && choose([active], { choice: key });
  });
  useKeys(keys);

  const options = asked.reduce((sum, { question }) => sum + optionsOf(question).length, 0);
  return (
    <div ref={room} class="reading" role="presentation" tabindex={-1} onMouseDown={keepFocus}>
      <h1 class="visually-hidden">{t.title}</h1>
      {active.closed ? (
        <Viewer
          picture={picture}
          layers={active.answer ? [{ label: t.myAnswer, answer: active.answer }] : []}
        />
      ) : (
        <Editor
          picture={picture}
          kind={question?.kind ?? "choice"}
          question={active.question}
          clicks={clicksOnAssignment(study, sheet.assignment.id)}
          value={sheet.answerTo(active)}
          onChange={(answer) => sheet.set(active, answer)}
        />
      )}
      <div
        class="reading-panel"
        onClickCapture={(event) => {
          const hasty = event.detail > 1 && performance.now() - shownAt.current < DOUBLE_CLICK_MS;
          if (hasty) event.stopPropagation();
        }}
      >
        <DeskStatus desk={desk} />
        <Refusals desk={desk} />
        {noted === sheet.assignment.id && desk.outbox.refused.length === 0 && (
          <p class="reading-remark" role="status">
            {t.noted}
          </p>
        )}
        {sheet.isCorrection && (
          <p class="reading-remark">{sheet.open.length > 0 ? t.correcting : t.closed}</p>
        )}
        <div
          class={options > OPTIONS_THAT_FIT ? "reading-questions folded" : "reading-questions"}
          style={{ "--questions": asked.length }}
        >
          {asked.map(({ ask, question }) => (
            <QuestionPanel
              key={ask.question}
              sheet={sheet}
              ask={ask}
              question={question}
              disabled={!visible || ask.closed}
              onChoose={(choice) => choose([ask], { choice })}
              onOpen={(name) => {
                sheet.visit(ask);
                setDialog(name);
              }}
            />
          ))}
        </div>
        <div class="reading-actions">
          <button
            type="button"
            class="button primary reading-submit"
            aria-disabled={!visible || obstacle === active}
            onClick={proceed}
          >
            {proceedLabel(sheet)}
            <Shortcut name="Enter" />
          </button>
          <Action
            label={t.back}
            name="Z"
            icon="M15 5l-7 7 7 7"
            disabled={!desk.previous}
            onClick={() => desk.back()}
          />
          <Action
            label={sheet.isCorrection ? t.leaveAsIs : t.skip}
            name="S"
            icon="M6 5l7 7-7 7M17 5v14"
            onClick={() => desk.skip()}
          />
          <Action label={t.note} name="N" icon="M4 5h16v11H10l-4 4v-4H4z" onClick={() => setDialog("note")} />
          <Action
            label={t.help}
            name="?"
            icon="M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.5v.1"
            onClick={() => setDialog("help")}
          />
        </div>
      </div>

      {reminding && <ColorReminder onClose={() => (colorReminded.value = true)} />}
      {dialog === "help" && <HelpDialog onClose={close} />}
      {dialog === "note" && <NoteDialog onSend={note} onClose={close} />}
      {dialog === "guide" && question && (
        <GuideDialog question={question} picture={picture} onClose={close} />
      )}
      {dialog === "cannot" && (
        <CannotAssessDialog
          several={sheet.open.length > 1}
          onAnswer={(reason, all) => choose(all ? sheet.open : [active], { cannot_assess: reason })}
          onClose={close}
        />
      )}
    </div>
  );
}

function proceedLabel(sheet: Sheet): string {
  const others = sheet.open.some((ask) => ask !== sheet.active && !sheet.answerTo(ask));
  if (sheet.obstacle && (others || sheet.obstacle !== sheet.active)) return t.nextQuestion;
  if (sheet.isCorrection) return sheet.open.length > 0 ? t.saveCorrection : t.goOn;
  return sheet.open.every((ask) => sheet.showsProposal(ask)) ? t.accept : t.submit;
}

interface ActionProps {
  label: string;
  name: string;
  icon: string;
  disabled?: boolean;
  onClick: () => void;
}

function Action({ label, name, icon, disabled, onClick }: ActionProps) {
  return (
    <button
      type="button"
      class="button quiet reading-action"
      aria-keyshortcuts={name}
      aria-disabled={disabled}
      onClick={onClick}
    >
      <Icon path={icon} />
      <Shortcut name={name} />
      <span>{label}</span>
    </button>
  );
}
