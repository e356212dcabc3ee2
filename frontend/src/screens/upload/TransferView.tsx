import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { formatDuration, formatNumber } from "../../i18n";
import { t } from "../../i18n/upload";
import { useStudy } from "../../shell";
import { useGrowing } from "../../ui/growing";
import { Section, Table } from "../../ui/Section";
import { Problem, Spinner } from "../../ui/Status";
import { FlagBadges } from "../flags/FlagBadges";
import type { Result, Transfer } from "./transfer";
import type { Upload } from "./useUpload";

const VERDICTS = ["refused", "added", "updated", "skipped"] as const;
const TONES = { refused: "danger", added: "good", updated: "accent", skipped: "" };
const ROWS_AT_ONCE = 100;

interface Props {
  transfer: Transfer;
  upload: Pick<Upload, "resume" | "revise" | "reset">;
  onward: { title: string; href: string };
}

export function TransferView({ transfer, upload, onward }: Props) {
  const state = transfer.state.value;
  const results = transfer.results.value;
  const { unsent, refused, count } = transfer;
  const left = state === "running" ? transfer.secondsLeft.value : undefined;
  const flagged = results.filter(({ flags }) => flags.length > 0).length;
  const study = useStudy();
  const top = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => top.current?.focus(), []);
  const button = (title: string, onClick: () => void, primary = false) => (
    <button type="button" class={primary ? "button primary" : "button"} onClick={onClick}>
      {title}
    </button>
  );
  return (
    <>
      <div ref={top} class="card stack upload-progress" tabIndex={-1}>
        <div class="row spread">
          <div class="row" role="status">
            <h2>{t.states[state]}</h2>
            {state === "running" && <Spinner />}
          </div>
          <span class="muted">
            {t.progress(count - unsent.length, count)}
            {left !== undefined && ` · ${t.timeLeft(formatDuration(Math.ceil(left)))}`}
          </span>
        </div>
        {state !== "done" && (
          <>
            <progress aria-label={t.states.running} value={transfer.progress} />
            <Problem error={transfer.error.value} />
            <p class="hint">{state === "running" ? t.keepOpen : t.unsent(unsent.length)}</p>
          </>
        )}
        {state === "done" && results.length === 0 && <p class="notice warning">{t.nothingFound}</p>}
        {transfer.notes.value.map((note) => (
          <p key={note} class="notice warning">
            {note}
          </p>
        ))}
        <div class="row">
          {state === "running" && button(t.stop, () => transfer.stop())}
          {state === "stopped" && button(t.resume, upload.resume, true)}
          {state === "stopped" && button(t.revise, () => upload.revise([...unsent, ...refused]))}
          {state === "done" && (
            <a class="button primary" href={onward.href}>
              {onward.title}
            </a>
          )}
          {state === "done" && flagged > 0 && (
            <a class="button" href={study.url("flags")}>
              {t.toFlags(flagged)}
            </a>
          )}
          {state === "done" &&
            refused.length > 0 &&
            button(t.retry(refused.length), () => upload.revise(refused))}
          {state !== "running" && button(t.more, upload.reset)}
        </div>
      </div>
      {results.length > 0 && <Results results={results} />}
    </>
  );
}

/** What needs attention comes first. */
function Results({ results }: { results: Result[] }) {
  const [only, setOnly] = useState<Result["verdict"]>();
  const { size, more } = useGrowing(ROWS_AT_ONCE);
  const groups = useMemo(() => {
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    const sorted = results.toSorted(
      (a, b) => b.flags.length - a.flags.length || compare(a.file, b.file) || (a.row ?? 0) - (b.row ?? 0),
    );
    return VERDICTS.map((verdict) => ({ verdict, rows: sorted.filter((row) => row.verdict === verdict) }));
  }, [results]);
  const rows = groups.flatMap((group) => (!only || only === group.verdict ? group.rows : []));
  const filters = groups.map(
    ({ verdict, rows: { length } }) =>
      length > 0 && (
        <button
          key={verdict}
          type="button"
          class="button"
          aria-pressed={only === verdict}
          onClick={() => setOnly(only === verdict ? undefined : verdict)}
        >
          {t.verdicts[verdict]} <strong>{formatNumber(length)}</strong>
        </button>
      ),
  );
  return (
    <Section title={t.results} actions={filters}>
      <Table label={t.results} headings={[t.file, t.result, t.remark]}>
        {rows.slice(0, size).map(({ file, row, verdict, message, flags }, index) => (
          <tr key={index} class="upload-result">
            <th scope="row">
              {file} {row !== null && <span class="hint">{t.row(row)}</span>}
            </th>
            <td>
              <span class={`badge ${TONES[verdict]}`}>{t.verdicts[verdict]}</span>
              <FlagBadges flags={flags} />
            </td>
            <td>{message?.startsWith(`${file}: `) ? message.slice(file.length + 2) : message}</td>
          </tr>
        ))}
      </Table>
      {more(rows.length)}
    </Section>
  );
}
