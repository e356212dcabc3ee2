import "./models.css";

import { addressOf, api, LARGEST_PAGE, ok, type Schemas, useLoad } from "../../api";
import { localized, nameIn } from "../../i18n";
import { t as figures } from "../../i18n/figures";
import { t } from "../../i18n/model";
import { t as models } from "../../i18n/models";
import { useStudy, useTitle } from "../../shell";
import { Loading } from "../../ui/Loading";
import { PageHeading, Section, Table } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import { LearningCurve } from "./LearningCurve";
import { Lineage } from "./Lineage";
import { LiveButton } from "./LiveButton";
import { Mistakes } from "./Mistakes";
import { Badges, Score, type Version } from "./scores";
import { Scorings } from "./Scorings";
import { subjectPath, useSubject } from "./subjects";
import { TryOut } from "./TryOut";
import { Uptake } from "./Uptake";
import { Versus } from "./Versus";

export function Model({ model: id }: { model: string }) {
  const path = { study: useStudy().key, model: Number(id) };
  const model = useLoad(() => ok(api.GET("/api/studies/{study}/models/{model}", { params: { path } })), [id]);
  return (
    <div class="page">
      {!model.data && <h1 class="visually-hidden">{models.title}</h1>}
      <Loading of={model}>{(loaded) => <Report model={loaded} onChange={model.reload} />}</Loading>
    </div>
  );
}

function Report({ model, onChange }: { model: Schemas["VersionDetail"]; onChange: () => void }) {
  const study = useStudy();
  const subject = useSubject(model.target);
  const versions = useLoad(() => {
    const params = { path: { study: study.key }, query: { target: model.target, page_size: LARGEST_PAGE } };
    return ok(api.GET("/api/studies/{study}/models", { params }));
  }, [model]);
  const others = versions.data?.results.filter(({ id }) => id !== model.id) ?? [];
  const title = `${localized(subject)} · ${models.version(model.version)}`;
  useTitle(title);
  const file = (name: "card" | "onnx") =>
    addressOf(`/api/studies/{study}/models/{model}/${name}`, { path: { study: study.key, model: model.id } });

  return (
    <>
      <PageHeading
        title={title}
        about={model.verdict}
        above={{ title: models.versions, href: study.url(subjectPath(model.target)) }}
        actions={
          <>
            <a class="button" href={file("card")} download>
              {t.card}
            </a>
            {model.has_onnx && !model.lapsed && (
              <a class="button" href={file("onnx")} download>
                {t.onnx}
              </a>
            )}
            <LiveButton version={model} live={others.find(({ live }) => live)} onChange={onChange} />
          </>
        }
      >
        <Badges version={model} />
      </PageHeading>
      {model.cautions.length > 0 && (
        <div class="stack tight">
          {model.cautions.map((caution) => (
            <p key={caution} class="notice warning">
              {caution}
            </p>
          ))}
        </div>
      )}
      <Scores model={model} />
      <Problem error={versions.error} onRetry={versions.reload} />
      {others.length > 0 && <Versus model={model} others={others} />}
      <LearningCurve target={model.target} />
      {(model.validation ?? model.test) && <Mistakes model={model} subject={subject} />}
      {study.questions.some(({ key }) => key === model.target) && <Uptake model={model} />}
      {model.live && <TryOut subject={subject} />}
      {model.live && <Scorings target={model.target} kind={model.kind} live />}
      <Lineage model={model} subject={subject} />
      <p class="hint">{model.notice}</p>
    </>
  );
}

function Scores({ model }: { model: Version }) {
  const metrics = Object.keys({ ...model.test?.metrics, ...model.validation?.metrics });
  if (metrics.length === 0) return null;
  return (
    <Section title={t.scores} about={`${models.versionsAbout} ${figures.legend}`}>
      <Table label={t.scores} headings={[t.metric, models.splits.test, models.splits.validation]}>
        {metrics.map((metric) => (
          <tr key={metric}>
            <th scope="row">
              {nameIn(models.metrics, metric)}
              {metric === "calibration_error" && <p class="hint">{t.lowerIsBetter}</p>}
            </th>
            <td>
              <Score version={model} split="test" metric={metric} />
            </td>
            <td>
              <Score version={model} split="validation" metric={metric} />
            </td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
