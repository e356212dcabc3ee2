import "./adjudication.css";

import { useLocation } from "preact-iso";
import { useEffect } from "preact/hooks";

import { api, ApiError, ok, useAction, useLoad } from "../../api";
import { download } from "../../editor";
import { localized } from "../../i18n";
import { t } from "../../i18n/adjudication";
import { t as labels } from "../../i18n/labels";
import { useStudy, useTitle } from "../../shell";
import { useFilters, withQuery } from "../../ui/filters";
import { useKeys } from "../../ui/keys";
import { Loading } from "../../ui/Loading";
import { Shortcut } from "../../ui/Shortcut";
import { Problem } from "../../ui/Status";
import { CaseStatus } from "../cases/CaseStatus";
import { DeskBar } from "../cases/DeskBar";
import { useQuestion } from "../cases/questions";
import { HiddenCase } from "../cases/Reveal";
import { pictureUrl } from "../cases/Thumbnail";
import { Bench } from "./Bench";
import type { Ruling } from "./candidates";
import { useDraft } from "./draft";
import { useQueue } from "./queue";
import { Saved } from "./Saved";

/** How far Previous and Next see. Settling cases brings later ones into sight. */
const QUEUE_SIZE = 500;

/** One case before an adjudicator, and the way on to the next. */
export function Dispute({ id: given }: { id: string }) {
  const study = useStudy();
  const { route } = useLocation();
  const id = Number(given);
  const path = { study: study.key, case: id };
  const file = useLoad(() => ok(api.GET("/api/studies/{study}/cases/{case}", { params: { path } })), [id]);
  const row = file.data?.case;
  const question = useQuestion(row?.question);
  const title = row && question ? `${localized(question)} · ${labels.photo(row.photo)}` : t.title;
  useTitle(title);

  const queue = useQueue(QUEUE_SIZE);
  const fromPhoto = useFilters(["from"]).values.from === "photo";
  const photoUrl =
    fromPhoto && row && withQuery(study.url(`photos/${row.photo}`), { question: row.question });
  const waiting = fromPhoto ? [] : (queue.cases.data?.results ?? []);
  const earlier = waiting.filter((other) => other.id < id);
  const [previous, next] = [earlier.at(-1), waiting.find((other) => other.id > id)];
  useEffect(() => {
    if (next) download(pictureUrl(study.key, next.photo, "screen"));
  }, [study.key, next]);

  const [draft, setDraft] = useDraft(id);
  const rule = useAction(async (ruling: Ruling) => {
    const body = { ...ruling, version: file.data?.version ?? undefined };
    try {
      await ok(api.POST("/api/studies/{study}/cases/{case}/rulings", { params: { path }, body }));
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      file.reload();
      throw new ApiError(t.conflict, error.status, error.code);
    }
    setDraft(undefined);
    route(typeof photoUrl === "string" ? photoUrl : queue.url((next ?? earlier[0])?.id, id));
  });
  const go = (to: { id: number } | undefined) => to && route(queue.url(to.id));
  // While drawing, the letters belong to the tools.
  useKeys(draft ? {} : { n: () => go(next), p: () => go(previous) });

  return (
    <div class="case-desk">
      <DeskBar
        back={typeof photoUrl === "string" ? photoUrl : queue.url(undefined)}
        backTo={fromPhoto ? t.backToPhoto : t.title}
        title={title}
      >
        {row && <CaseStatus status={row.status} />}
        <Saved url={queue.url} />
        {waiting.length > 0 && (
          <div class="row end">
            {waiting.some((other) => other.id === id) && (
              <span class="hint">{t.place(earlier.length + 1, queue.cases.data?.count ?? 0)}</span>
            )}
            <button type="button" class="button small" disabled={!previous} onClick={() => go(previous)}>
              {t.previous} <Shortcut name="P" />
            </button>
            <button type="button" class="button small" disabled={!next} onClick={() => go(next)}>
              {t.next} <Shortcut name="N" />
            </button>
          </div>
        )}
      </DeskBar>
      {file.data && question && !row?.hidden ? (
        <Bench question={question} file={file.data} rule={rule} draft={draft} onDraft={setDraft}>
          <Problem error={file.error} onRetry={file.reload} />
        </Bench>
      ) : (
        <div class="page case-desk-whole">
          <Loading of={{ ...file, data: question }}>
            {(asked) => (
              <HiddenCase
                question={asked}
                id={id}
                onRevealed={() => {
                  file.reload();
                  queue.cases.reload();
                }}
              />
            )}
          </Loading>
        </div>
      )}
    </div>
  );
}
