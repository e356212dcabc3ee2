import { localized } from "../../i18n";
import { t } from "../../i18n/models";
import { t as shell } from "../../i18n/shell";
import { useStudy, useTitle } from "../../shell";
import { Loading } from "../../ui/Loading";
import { PageHeading } from "../../ui/Section";
import { Datasets } from "./Datasets";
import { LearningCurve } from "./LearningCurve";
import { Scorings } from "./Scorings";
import { Standing } from "./Standing";
import { useLearning, useSubject } from "./subjects";
import { TryOut } from "./TryOut";
import { Versions } from "./Versions";

/** All about one question's models. */
export function SubjectModels({ target }: { target: string }) {
  const study = useStudy();
  const learning = useLearning();
  const subject = useSubject(target);
  const row = learning.data?.find((one) => one.target === target);
  useTitle(`${t.title} · ${localized(subject)}`);
  return (
    <div class="page">
      <PageHeading
        title={localized(subject)}
        about={row?.labels == null ? undefined : t.labels(row.labels)}
        above={{ title: t.title, href: study.url("models") }}
      />
      <Loading of={learning}>
        {() =>
          row ? (
            <>
              <div class="card">
                <Standing row={row} onChange={learning.reload} />
              </div>
              <Versions row={row} onChange={learning.reload} />
              {row.versions > 0 && <LearningCurve key={row.versions} target={target} />}
              {row.live && <TryOut key={row.live.id} subject={subject} />}
              <Scorings target={target} kind={row.kind} live={row.live !== null} />
              <Datasets row={row} />
            </>
          ) : (
            <p class="card empty muted">{t.unknown}</p>
          )
        }
      </Loading>
      <p class="hint">{shell.notADevice}</p>
    </div>
  );
}
