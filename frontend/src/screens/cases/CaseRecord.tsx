import "./cases.css";

import type { Schemas } from "../../api";
import { formatDuration, formatTime } from "../../i18n";
import { t } from "../../i18n/labels";
import type { Question } from "../../shell";
import { answerText } from "./wording";

export type CaseFile = Schemas["CaseFile"];
type Reading = Schemas["Reading"];
type Entry = Reading | Schemas["Adjudication"];

/** Each reader's present answer in the present round, hidden checks aside. */
export function roundReadings(file: CaseFile): Reading[] {
  return file.readings.filter(
    ({ round, current, kind }) => round === file.round && current && kind === "regular",
  );
}

/** Every reading and ruling of a case, oldest first. */
export function CaseRecord({ question, file }: { question: Question; file: CaseFile }) {
  const entries: Entry[] = [...file.readings, ...file.adjudications].sort(
    (a, b) => Date.parse(a.created_at) - Date.parse(b.created_at),
  );
  if (entries.length === 0) return <p class="muted">{t.emptyRecord}</p>;
  const rounds = [...new Set(entries.map(({ round }) => round))].sort((a, b) => a - b);
  return (
    <div class="stack tight">
      {rounds.map((round) => (
        <div key={round}>
          {(file.round ?? 1) > 1 && <p class="hint">{t.round(round)}</p>}
          <ol class="case-record">
            {entries
              .filter((entry) => entry.round === round)
              .map((entry, index) =>
                "reader" in entry ? (
                  <ReadingEntry key={index} question={question} reading={entry} />
                ) : (
                  <RulingEntry key={index} question={question} ruling={entry} file={file} />
                ),
              )}
          </ol>
        </div>
      ))}
    </div>
  );
}

function ReadingEntry({ question, reading }: { question: Question; reading: Reading }) {
  const remarks = [
    formatTime(reading.created_at),
    reading.seconds !== null && formatDuration(reading.seconds),
    reading.imported && t.imported,
    reading.saw_proposal && (reading.accepted ? t.acceptedProposal : t.sawProposal),
    reading.kind !== "regular" && t.seatKinds[reading.kind],
    reading.current ? !reading.votes && t.noVote : t.corrected,
  ];
  const text = answerText(question, reading.answer);
  return (
    <li>
      <p class="row spread">
        <strong>{reading.reader}</strong>
        {reading.current ? <span>{text}</span> : <s>{text}</s>}
      </p>
      <p class="hint">{remarks.filter(Boolean).join(" · ")}</p>
    </li>
  );
}

function RulingEntry({
  question,
  ruling,
  file,
}: {
  question: Question;
  ruling: Schemas["Adjudication"];
  file: CaseFile;
}) {
  const picked = file.readings.find(({ id }) => id === ruling.picked);
  const act = picked ? t.picked(picked.reader) : t.rulings[ruling.action];
  return (
    <li class="ruling">
      <p class="row spread">
        <strong>{ruling.imported ? t.importedFinal : act}</strong>
        {ruling.answer && <span>{answerText(question, ruling.answer)}</span>}
      </p>
      {ruling.comment && <blockquote>{ruling.comment}</blockquote>}
      <p class="hint">{[formatTime(ruling.created_at), ruling.by].filter(Boolean).join(" · ")}</p>
    </li>
  );
}
