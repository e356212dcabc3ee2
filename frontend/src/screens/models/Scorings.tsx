import { useState } from "preact/hooks";

import { api, LARGEST_PAGE, ok, type Schemas, useAction, useLoad } from "../../api";
import { formatTime, nameIn } from "../../i18n";
import { t } from "../../i18n/models";
import { useStudy } from "../../shell";
import { asForm } from "../../ui/asForm";
import { Estimate } from "../../ui/Estimate";
import { FileButton } from "../../ui/FilePicker";
import { TextField } from "../../ui/Form";
import { useGrowing } from "../../ui/growing";
import { Loading } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import { Problem, Spinner } from "../../ui/Status";
import { JobProgress } from "../jobs/JobProgress";
import { shortFingerprint } from "./Datasets";
import { formatScore, type Version } from "./scores";

export function Scorings({ target, kind, live }: Pick<Version, "target" | "kind" | "live">) {
  const path = { study: useStudy().key };
  const { size, more } = useGrowing(5, LARGEST_PAGE);
  const scorings = useLoad(
    () =>
      ok(api.GET("/api/studies/{study}/scorings", { params: { path, query: { target, page_size: size } } })),
    [size],
  );
  const [site, setSite] = useState("");
  const [job, setJob] = useState<Schemas["Job"]>();
  const score = useAction(async (files?: File[]) => {
    const asked = { target, site };
    if (files) {
      await ok(
        api.POST("/api/studies/{study}/scorings/outside", {
          params: { path },
          ...asForm({ files, ...asked }),
        }),
      );
      scorings.reload();
    } else {
      setJob(await ok(api.POST("/api/studies/{study}/scorings", { params: { path }, body: asked })));
    }
  });
  function finish({ state }: Schemas["Job"]): void {
    if (state === "done") setJob(undefined);
    scorings.reload();
  }
  return (
    <Section title={t.scoring} about={`${t.scoringAbout} ${t.ownHints[kind]}`}>
      <div class="row models-scoring">
        <TextField label={t.site} placeholder={t.allSites} value={site} onChange={setSite} />
        {live && (
          <button type="button" class="button" aria-disabled={score.busy} onClick={() => score.run()}>
            {t.scoreLive}
          </button>
        )}
        <FileButton label={t.scoreOwn} take="many" onPick={score.run} />
        {score.busy && <Spinner />}
      </div>
      <Problem error={score.error} />
      {job && <JobProgress job={job} onFinish={finish} />}
      <Loading of={scorings}>
        {(page) =>
          page.count > 0 && (
            <>
              <ScoringTable scorings={page.results} />
              {more(page.count)}
            </>
          )
        }
      </Loading>
    </Section>
  );
}

function ScoringTable({ scorings }: { scorings: readonly Schemas["Scoring"][] }) {
  const study = useStudy();
  const metrics = [...new Set(scorings.flatMap((scoring) => Object.keys(scoring.metrics)))];
  return (
    <Table
      label={t.scoring}
      headings={[t.scored, t.site, ...metrics.map((metric) => nameIn(t.metrics, metric))]}
    >
      {scorings.map((scoring) => (
        <tr key={scoring.id}>
          <th scope="row">
            {scoring.version === null ? (
              t.own
            ) : (
              <a href={study.url(`models/${String(scoring.model)}`)}>{t.version(scoring.version)}</a>
            )}
            <p class="hint">{formatTime(scoring.created_at)}</p>
          </th>
          <td>
            {scoring.site || t.allSites}
            <p class="hint">
              {t.photos(scoring.photos)} ·{" "}
              <code title={scoring.fingerprint}>{shortFingerprint(scoring)}</code>
            </p>
            {scoring.cautions.map((caution) => (
              <p key={caution} class="notice warning">
                {caution}
              </p>
            ))}
          </td>
          {metrics.map((metric) => (
            <td key={metric}>
              <Estimate figure={scoring.metrics[metric]} format={formatScore} />
            </td>
          ))}
        </tr>
      ))}
    </Table>
  );
}
