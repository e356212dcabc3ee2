import { useState } from "preact/hooks";

import { api, type Schemas } from "../../api";
import { formatDuration, formatNumber, formatPercent, formatTime } from "../../i18n";
import { t } from "../../i18n/agreement";
import type { Question } from "../../shell";
import { IntervalChart } from "../../ui/charts/IntervalChart";
import { Estimate, formatChange } from "../../ui/Estimate";
import { Loading } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import { SnapshotNote, useFigures } from "../progress/Snapshot";
import { Confusion } from "./Confusion";
import { FigureTable } from "./FigureTable";
import { formatOf, type Scope, type Statistic, withSnapshot } from "./statistics";

type Reader = Schemas["ReaderQuality"];

const CHECKS = ["against_finals", "repeats", "references"] as const;
const HEADLINES = { choice: "percent_agreement", mask: "dice", boxes: "iou" } as const;

/** A row for each reader, and one of them in detail. */
export function Readers({ question, scope }: { question: Question; scope: Scope }) {
  const quality = useFigures((snapshot) =>
    api.GET("/api/studies/{study}/questions/{question}/agreement/readers", withSnapshot(scope, snapshot)),
  );
  const [name, setName] = useState<string>();
  if (quality.data?.readers.length === 0) return null;
  const headline = HEADLINES[question.kind];
  return (
    <Section title={t.readers} about={t.readersHint}>
      <SnapshotNote of={quality} />
      <Loading of={quality}>
        {({ readers }) => {
          const shown = readers.find((reader) => reader.name === name) ?? readers[0];
          const unit = question.kind === "choice" ? "" : ` (${t.statistics[headline]})`;
          const checks = CHECKS.map((check) => t.checks[check] + unit);
          return (
            <>
              <Table label={t.readers} headings={[t.reader, t.readings, t.pace, ...checks, t.drift]}>
                {readers.map((reader) => (
                  <tr key={reader.name}>
                    <th scope="row">
                      <button
                        type="button"
                        class="button small"
                        aria-pressed={reader === shown}
                        onClick={() => setName(reader.name)}
                      >
                        {reader.name}
                      </button>
                    </th>
                    <Summary reader={reader} headline={headline} />
                  </tr>
                ))}
              </Table>
              {shown && <Details question={question} reader={shown} />}
            </>
          );
        }}
      </Loading>
    </Section>
  );
}

function Summary({ reader, headline }: { reader: Reader; headline: Statistic }) {
  const { low, high } = reader.drift;
  return (
    <>
      <td>
        {formatNumber(reader.readings)}
        {reader.cannot_assess > 0 && <p class="hint">{t.unable(reader.cannot_assess)}</p>}
        {reader.with_proposal > 0 && (
          <p class="hint">{t.aided(reader.with_proposal, reader.accepted_proposal)}</p>
        )}
      </td>
      <td>
        <Estimate figure={reader.seconds} format={formatDuration} />
      </td>
      {CHECKS.map((check) => (
        <td key={check}>
          {reader[check].photos > 0 ? (
            <Estimate figure={reader[check].figures[headline]} format={formatOf(headline)} />
          ) : (
            <span class="hint">{t.noChecks[check]}</span>
          )}
        </td>
      ))}
      <td>
        <Estimate figure={reader.drift} format={formatChange} />{" "}
        {((low ?? 0) > 0 || (high ?? 0) < 0) && <span class="badge warning">{t.drifting}</span>}
      </td>
    </>
  );
}

function Details({ question, reader }: { question: Question; reader: Reader }) {
  const checked = CHECKS.filter((check) => reader[check].photos > 0);
  if (checked.length + reader.periods.length === 0) return null;
  let made = 0;
  const points = reader.periods.map(({ start, end, readings, agreement }) => ({
    x: (made += readings),
    label: t.period(formatTime(start), formatTime(end)),
    figure: agreement,
  }));
  return (
    <div class="stack agreement-reader">
      <h3 aria-live="polite">{t.details(reader.name)}</h3>
      {checked.length > 0 && (
        <FigureTable
          name={t.details(reader.name)}
          heading={t.check}
          rows={checked.map((check) => ({ label: t.checkRows[check], ...reader[check] }))}
        />
      )}
      <div class="agreement-columns">
        {reader.confusion && reader.against_finals.photos > 0 && (
          <Confusion question={question} table={reader.confusion} />
        )}
        <IntervalChart
          title={t.overTime}
          x={{ name: t.readingsMade, format: formatNumber, covers: [0] }}
          y={{ name: t.withColleagues, format: formatPercent, covers: [0.5, 1] }}
          points={points}
        />
      </div>
    </div>
  );
}
