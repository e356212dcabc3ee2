import { t } from "../../i18n/reading";
import type { Desk } from "./desk";
import { leftText } from "./wording";

/** The reader's own progress, and whether the server has all their answers. */
export function DeskStatus({ desk }: { desk: Desk }) {
  const work = desk.workload.value;
  const { drafts, outbox } = desk.shelf.overflow.value;
  const offline = desk.trouble.value && t.offline(desk.outbox.waiting.length);
  const warning = (drafts ?? outbox) ? t.storageFull : offline;
  return (
    <div class="reading-status">
      <progress
        aria-label={t.progress}
        value={work?.today ?? 0}
        max={work ? work.today + work.left || 1 : 1}
      />
      <strong role="status">{warning}</strong>
      {!warning && work && <span>{t.todayAndLeft(work.today, leftText(work.left))}</span>}
    </div>
  );
}

/** What the server would not take. It stays on the device until the reader decides. */
export function Refusals({ desk }: { desk: Desk }) {
  const [letter] = desk.outbox.refused;
  if (!letter) return null;
  return (
    <div class="reading-remark" role="alert">
      <strong>{"note" in letter.act ? t.noteRefused : t.answerRefused}</strong>
      <span>{letter.refusal}</span>
      <div class="row">
        {"replies" in letter.act && (
          <button type="button" class="button small primary" onClick={() => desk.reconsider(letter)}>
            {t.reconsider}
          </button>
        )}
        <button type="button" class="button small" onClick={() => desk.discard(letter)}>
          {t.discard}
        </button>
      </div>
    </div>
  );
}
