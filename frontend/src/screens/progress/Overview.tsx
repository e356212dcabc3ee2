import "./progress.css";

import { api } from "../../api";
import { t } from "../../i18n/progress";
import { useStudy } from "../../shell";
import { Loading } from "../../ui/Loading";
import { PageHeading } from "../../ui/Section";
import { RereadLink } from "../selection/RereadLink";
import { NextSteps } from "./NextSteps";
import { Notes } from "./Notes";
import { QuestionProgress } from "./QuestionProgress";
import { SnapshotNote, useFigures } from "./Snapshot";

export function Overview() {
  const study = useStudy();
  const progress = useFigures((snapshot) =>
    api.GET("/api/studies/{study}/progress", { params: { path: { study: study.key }, query: { snapshot } } }),
  );
  return (
    <div class="page">
      <PageHeading title={study.title} actions={<RereadLink />} />
      <SnapshotNote of={progress} />
      <Loading of={progress}>
        {(rows) => (
          <>
            {rows.length > 0 ? <NextSteps rows={rows} /> : <p class="card empty muted">{t.noQuestions}</p>}
            {rows.some(({ total }) => total > 0) && (
              <>
                <section class="progress-questions" aria-label={t.questions}>
                  {rows.map((row) => (
                    <QuestionProgress key={row.question} row={row} onRevealed={progress.reload} />
                  ))}
                </section>
                {study.holds("lead") && <Notes />}
              </>
            )}
          </>
        )}
      </Loading>
    </div>
  );
}
