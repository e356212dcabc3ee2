import { useMemo, useState } from "preact/hooks";

import { api, LARGEST_PAGE, ok, type Schemas, useLoad } from "../../api";
import { pathOfAnswer, Swatch } from "../../editor";
import { formatPercent } from "../../i18n";
import { t as labels } from "../../i18n/labels";
import { t } from "../../i18n/model";
import { t as models } from "../../i18n/models";
import { useStudy } from "../../shell";
import { IntervalChart } from "../../ui/charts/IntervalChart";
import { withQuery } from "../../ui/filters";
import { useGrowing } from "../../ui/growing";
import { Loading } from "../../ui/Loading";
import { Section } from "../../ui/Section";
import { CaptionLine } from "../cases/CaptionLine";
import { Thumbnail } from "../cases/Thumbnail";
import { answerOf, answerText } from "../cases/wording";
import { formatScore, type Version } from "./scores";
import type { Subject } from "./subjects";

type Split = "validation" | "test";

interface Props {
  model: Version;
  subject: Subject;
}

/** The worst cases and the calibration. Test patients show only on request, since a look at them has a cost. */
export function Mistakes({ model, subject }: Props) {
  const [split, setSplit] = useState<Split>("validation");
  const buttons = (["validation", "test"] as const).map((one) => (
    <button
      key={one}
      type="button"
      class="button small"
      aria-pressed={one === split}
      onClick={() => setSplit(one)}
    >
      {models.splits[one]}
    </button>
  ));
  return (
    <Section title={t.errors} about={t.errorsAbout} actions={buttons}>
      {split === "test" && <p class="notice warning">{t.testWarning}</p>}
      <WorstCases key={`worst ${split}`} model={model} subject={subject} split={split} />
      <Calibration key={`calibration ${split}`} model={model} split={split} />
    </Section>
  );
}

function WorstCases({ model, subject, split }: Props & { split: Split }) {
  const path = { study: useStudy().key, model: model.id };
  const { size, more } = useGrowing(5, LARGEST_PAGE);
  const worst = useLoad(
    () =>
      ok(
        api.GET("/api/studies/{study}/models/{model}/worst", {
          params: { path, query: { split, page_size: size } },
        }),
      ),
    [size],
  );
  return (
    <div class="stack tight">
      <div class="row spread">
        <h3>{t.worst}</h3>
        {model.kind !== "choice" && (
          <span class="row hint">
            <Swatch style={0} /> {t.final} <Swatch style={1} /> {t.said}
          </span>
        )}
      </div>
      <Loading of={worst}>
        {(page) =>
          page.count === 0 ? (
            <p class="muted">{t.noWorst}</p>
          ) : (
            <>
              <ul class="case-grid" aria-busy={worst.loading}>
                {page.results.map((one) => (
                  <li key={one.photo}>
                    <WorstCase model={model} subject={subject} trial={one} />
                  </li>
                ))}
              </ul>
              {more(page.count)}
            </>
          )
        }
      </Loading>
    </div>
  );
}

function WorstCase({ model: { kind }, subject, trial }: Props & { trial: Schemas["WorstCase"] }) {
  const over = useMemo(() => {
    const [solid, dashed] = [pathOfAnswer(answerOf({ answer: trial.final })), pathOfAnswer(answerOf(trial))];
    return { width: trial.width, height: trial.height, solid, dashed };
  }, [trial]);
  return (
    <a class="case-card" href={withQuery(useStudy().url(`photos/${trial.photo}`), { question: subject.key })}>
      <Thumbnail photo={trial.photo} over={over} />
      <div class="case-caption">
        <strong>{labels.photo(trial.photo)}</strong>
        {kind !== "mask" && (
          <>
            <CaptionLine name={t.final}>{answerText(subject, trial.final)}</CaptionLine>
            <CaptionLine name={t.said}>{answerText(subject, trial.answer)}</CaptionLine>
          </>
        )}
        {kind !== "choice" && <CaptionLine name={t.qualities[kind]}>{formatScore(trial.rating)}</CaptionLine>}
        <CaptionLine name={models.confidence}>{formatPercent(trial.confidence)}</CaptionLine>
      </div>
    </a>
  );
}

function Calibration({ model, split }: { model: Version; split: Split }) {
  const params = { path: { study: useStudy().key, model: model.id }, query: { split } };
  const bins = useLoad(() => ok(api.GET("/api/studies/{study}/models/{model}/calibration", { params })), []);
  return (
    <Loading of={bins}>
      {(all) =>
        all.length > 0 && (
          <div class="models-calibration">
            <IntervalChart
              title={t.calibration}
              x={{ name: models.confidence, format: formatPercent, covers: [0, 1] }}
              y={{ name: t.qualities[model.kind], format: formatPercent, covers: [0, 1] }}
              points={all.map(({ confidence, quality, observed, photos }) => ({
                x: confidence,
                label: t.bin(formatPercent(confidence), photos),
                figure: observed ?? { value: quality, low: null, high: null, n: null },
              }))}
              diagonal
            />
            <p class="hint">{t.calibrationAbout}</p>
          </div>
        )
      }
    </Loading>
  );
}
