import "./selection.css";

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { addressOf, api, ok, type Schemas, useAction, useLoad } from "../../api";
import { localized, serverLanguage } from "../../i18n";
import { t as shell } from "../../i18n/shell";
import { t } from "../../i18n/simulation";
import { useStudy } from "../../shell";
import { Estimate, formatChange } from "../../ui/Estimate";
import { useFilters } from "../../ui/filters";
import { SelectField } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { PageHeading, Section, Table } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import { useAskedQuestions } from "../cases/questions";
import { JobProgress } from "../jobs/JobProgress";
import { isActive } from "../jobs/state";
import { formatScore } from "../models/scores";

export function Simulation() {
  const study = useStudy();
  const questions = useAskedQuestions();
  const filters = useFilters(["question"]);
  const chosen = questions.find(({ key }) => key === filters.values.question) ?? questions[0];
  return (
    <div class="page">
      <PageHeading
        title={shell.screens.simulation}
        about={t.about}
        above={{ title: shell.screens.models, href: study.url("models") }}
        actions={
          chosen && (
            <SelectField
              label={t.question}
              options={questions.map((question) => [question.key, localized(question)])}
              value={chosen.key}
              onChange={(question) => filters.set({ question })}
            />
          )
        }
      />
      {chosen ? (
        <Latest key={chosen.key} question={chosen.key} />
      ) : (
        <p class="card empty muted">{t.noQuestions}</p>
      )}
      <p class="hint">{shell.notADevice}</p>
    </div>
  );
}

/** A question's last simulation, and the one that is under way, even if it began on an earlier visit. */
function Latest({ question }: { question: string }) {
  const path = { study: useStudy().key };
  const [started, setStarted] = useState<Schemas["Job"]>();
  const latest = useLoad(async () => {
    const [simulations, jobs] = await Promise.all([
      ok(
        api.GET("/api/studies/{study}/simulations", { params: { path, query: { question, page_size: 1 } } }),
      ),
      ok(api.GET("/api/studies/{study}/jobs", { params: { path, query: { kind: "simulate" } } })),
    ]);
    const job = jobs.results.find(({ params }) => (params as { question: string }).question === question);
    return { simulation: simulations.results[0], job: job?.state === "done" ? undefined : job };
  }, []);
  const run = useAction(async () => {
    setStarted(
      await ok(api.POST("/api/studies/{study}/simulations", { params: { path }, body: { question } })),
    );
  });
  const job = started ?? latest.data?.job;
  function finished(): void {
    setStarted(undefined);
    latest.reload();
  }
  const button = (
    <button
      type="button"
      class="button primary"
      disabled={run.busy || (job && isActive(job))}
      onClick={() => run.run()}
    >
      {t.run}
    </button>
  );

  return (
    <>
      <Problem error={run.error} />
      {job && (
        <div class="card">
          <JobProgress job={job} onFinish={finished} />
        </div>
      )}
      <Loading of={latest}>
        {({ simulation }) =>
          simulation ? (
            <Result simulation={simulation} again={button} />
          ) : (
            <div class="card empty">
              <h2>{t.none}</h2>
              <p>{t.noneWhy}</p>
              {button}
            </div>
          )
        }
      </Loading>
    </>
  );
}

function Result({ simulation, again }: { simulation: Schemas["Simulation"]; again: ComponentChildren }) {
  const { id, finding, method, labels, half, curves } = simulation;
  const path = { study: useStudy().key, simulation: id };
  // With the language in its address, the picture follows the switch.
  const query = { language: serverLanguage() };
  const most = Math.max(...labels);
  return (
    <Section
      title={t.result}
      actions={
        <>
          <a
            class="button"
            href={addressOf("/api/studies/{study}/simulations/{simulation}/report", { path })}
            download
          >
            {t.download}
          </a>
          {again}
        </>
      }
    >
      <p>{finding}</p>
      <img
        class="simulation-plot"
        src={addressOf("/api/studies/{study}/simulations/{simulation}/plot", { path, query })}
        alt={t.plot}
      />
      <Table label={t.result} headings={[t.order, t.scoreAt(half), t.scoreAt(most), t.gain, t.match(most)]}>
        {curves.map(({ strategy, scores, gain, labels_to_match }) => (
          <tr key={strategy}>
            <th scope="row">{t.strategies[strategy]}</th>
            {[half, most].map((count) => (
              <td key={count}>
                <Estimate figure={scores[labels.indexOf(count)]} format={formatScore} />
              </td>
            ))}
            <td>{strategy !== "random" && <Estimate figure={gain} format={formatChange} />}</td>
            <td>{labels_to_match ?? t.notReached}</td>
          </tr>
        ))}
      </Table>
      {method.map((paragraph) => (
        <p key={paragraph} class="hint">
          {paragraph}
        </p>
      ))}
    </Section>
  );
}
