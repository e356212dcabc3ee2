import { useAction } from "../../api";
import { t } from "../../i18n/reading";
import { useStudy } from "../../shell";
import { useKeys } from "../../ui/keys";
import { Shortcut } from "../../ui/Shortcut";
import { Problem, Spinner } from "../../ui/Status";
import type { Desk } from "./desk";
import { Refusals } from "./DeskStatus";
import { isPassing } from "./outbox";

/** No photo at hand: why not, and what to do. */
export function IdleView({ desk }: { desk: Desk }) {
  const study = useStudy();
  const unskip = useAction(() => desk.unskip());
  useKeys({ z: () => desk.back() });
  const [idle, trouble, work] = [desk.idle.value, desk.trouble.value, desk.workload.value];
  const unsent = desk.outbox.waiting.length;

  if (!idle && !trouble && desk.outbox.refused.length === 0) {
    return (
      <div class="empty reading-rest">
        <Spinner />
      </div>
    );
  }
  return (
    <div class="empty reading-rest">
      <Refusals desk={desk} />
      {trouble ? (
        <>
          <h1>{isPassing(trouble) ? t.waitingForServer : t.cannotRead}</h1>
          {unsent > 0 && <p>{t.keptHint(unsent)}</p>}
          <Problem error={trouble} onRetry={() => void desk.refresh()} />
        </>
      ) : (
        idle && (
          <>
            <h1>{t.idle[idle]}</h1>
            <p role="status">{t.idleHint[idle]}</p>
            {work && work.total > 0 && <p>{t.tally(work.today, work.total)}</p>}
          </>
        )
      )}
      <Problem error={unskip.error} />
      <div class="row">
        {!trouble && (idle === "skipped" || (work && work.skipped > 0)) && (
          <button type="button" class="button primary" disabled={unskip.busy} onClick={() => unskip.run()}>
            {t.readSkipped}
          </button>
        )}
        {desk.previous && (
          <>
            <button type="button" class="button" onClick={() => desk.back()}>
              {t.correctLast}
              <Shortcut name="Z" />
            </button>
            <a class="button" href={study.url("history")}>
              {t.history}
            </a>
          </>
        )}
      </div>
    </div>
  );
}
