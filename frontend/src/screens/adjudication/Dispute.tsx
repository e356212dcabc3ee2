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
import { neighborsOf, useQueue } from "./queue";
import { Saved } from "./Saved";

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

  const queue = useQueue();
  const fromPhoto = useFilters(["from"]).values.from === "photo";
  const photoUrl =
    fromPhoto && row && withQuery(study.url(`photos/${row.photo}`), { question: row.question });
  const { data: around, reload } = useLoad(
    async () => (fromPhoto ? undefined : neighborsOf(queue, id)),
    [id, fromPhoto, ...queue.inputs],
  );
  const { previous, next } = around ?? {};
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
    if (typeof photoUrl === "string") {
      route(photoUrl);
      return;
    }
    // A quick adjudicator can rule before the queue has loaded. If it fails to, the list says why.
    const neighbors = around ?? (await neighborsOf(queue, id).catch(() => undefined));
    route(queue.url(neighbors?.onward?.id, id));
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
        {around && around.count > 0 && (
          <div class="row end">
            {around.place && <span class="hint">{t.place(around.place, around.count)}</span>}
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
                  reload();
                }}
              />
            )}
          </Loading>
        </div>
      )}
    </div>
  );
}
