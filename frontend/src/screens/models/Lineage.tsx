import type { Schemas } from "../../api";
import { formatNumber, formatTime, localized, nameIn } from "../../i18n";
import { t } from "../../i18n/model";
import { t as models } from "../../i18n/models";
import { t as pretraining } from "../../i18n/pretraining";
import { useStudy } from "../../shell";
import { Facts, Section } from "../../ui/Section";
import { optionName } from "../cases/wording";
import { LeftOut } from "./Datasets";
import type { Subject } from "./subjects";

/** All that a model came from: enough to trace each of its figures. */
export function Lineage({ model, subject }: { model: Schemas["VersionDetail"]; subject: Subject }) {
  const study = useStudy();
  const { trace, trained_on: dataset } = model;
  const ancestors = model.lineage.map(({ id, role, target, version }) => {
    const name = localized(study.questions.find(({ key }) => key === target) ?? subject);
    const link = (
      <a key={id} href={study.url(`models/${id}`)}>
        {name} · {models.version(version)}
      </a>
    );
    return [t.ancestors[role], link] as const;
  });
  const splits = dataset.splits.map(({ split, patients, photos, options }) => {
    const counts = Object.entries(options ?? {}).map(
      ([key, n]) => `${optionName(subject, key)} ${formatNumber(n)}`,
    );
    const share = (
      <>
        {models.share(patients, photos)}
        <p class="hint">{counts.join(" · ")}</p>
      </>
    );
    return [models.splits[split], share] as const;
  });
  return (
    <Section title={t.lineage}>
      <div class="stack models-lineage">
        <Facts
          facts={[
            [
              t.trained,
              [formatTime(model.created_at), model.automatic ? models.byLoop : model.created_by]
                .filter(Boolean)
                .join(" · "),
            ],
            [models.recipe, trace.recipe],
            [models.budget, nameIn(models.budgets, trace.budget)],
            [t.seed, String(trace.seed)],
            [t.weights, trace.weights || null],
            [t.device, trace.device],
            ...ancestors,
          ]}
        />
        <Facts facts={[...splits, [models.leftOut, <LeftOut key="why" dataset={dataset} />]]} />
        {model.choice_of_weights && (
          <p>
            <span class="hint">{pretraining.choice}</span> {model.choice_of_weights}
          </p>
        )}
        <p>
          <span class="hint">{t.dataset}</span> <code>{trace.fingerprint}</code>
        </p>
        <details>
          <summary>{t.technical}</summary>
          <Facts
            facts={Object.entries({ ...model.settings, ...trace.versions }).map(([name, value]) => [
              name,
              <code key={name}>{typeof value === "string" ? value : JSON.stringify(value)}</code>,
            ])}
          />
        </details>
      </div>
    </Section>
  );
}
