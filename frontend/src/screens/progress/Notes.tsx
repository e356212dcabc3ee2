import { api, ok, type Schemas, useAction, useLoad } from "../../api";
import { formatTime } from "../../i18n";
import { t as labels } from "../../i18n/labels";
import { t } from "../../i18n/progress";
import { useStudy } from "../../shell";
import { useFilters } from "../../ui/filters";
import { Loading } from "../../ui/Loading";
import { Pager } from "../../ui/Pager";
import { Section } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import { Thumbnail } from "../cases/Thumbnail";

const PAGE_SIZE = 20;

export function Notes() {
  const { key: study, url } = useStudy();
  const { page } = useFilters([]);
  const notes = useLoad(
    () =>
      ok(
        api.GET("/api/studies/{study}/notes", {
          params: { path: { study }, query: { page, page_size: PAGE_SIZE } },
        }),
      ),
    [page],
  );
  const toggle = useAction(async ({ id, resolved }: Schemas["Note"]) => {
    const params = { path: { study, note: id } };
    await ok(api.PUT("/api/studies/{study}/notes/{note}", { params, body: { resolved: !resolved } }));
    notes.reload();
  });
  return (
    <Section title={t.notes}>
      <Problem error={toggle.error} />
      <Loading of={notes}>
        {({ count, results }) =>
          count === 0 ? (
            <p class="muted">{t.noNotes}</p>
          ) : (
            <>
              <ul class="progress-notes">
                {results.map((note) => (
                  <li key={note.id}>
                    <Thumbnail photo={note.photo} />
                    <div>
                      <p class={note.resolved ? "muted" : undefined}>{note.text}</p>
                      <p class="hint">
                        {note.author} · {formatTime(note.created_at)} ·{" "}
                        <a href={url(`photos/${note.photo}`)}>{labels.photo(note.photo)}</a>{" "}
                        {note.resolved && <span class="badge">{t.resolved}</span>}
                      </p>
                    </div>
                    <button type="button" class="button small" onClick={() => toggle.run(note)}>
                      {note.resolved ? t.reopen : t.resolve}
                    </button>
                  </li>
                ))}
              </ul>
              <Pager count={count} size={PAGE_SIZE} />
            </>
          )
        }
      </Loading>
    </Section>
  );
}
