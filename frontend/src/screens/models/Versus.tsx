import { useState } from "preact/hooks";

import { api, ok, type Schemas, useLoad } from "../../api";
import { nameIn } from "../../i18n";
import { t } from "../../i18n/model";
import { t as models } from "../../i18n/models";
import { useStudy } from "../../shell";
import { Estimate, formatChange } from "../../ui/Estimate";
import { Loading } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import { Select } from "../../ui/Select";
import { formatScore, type Version } from "./scores";

/** `others` are the question's other versions, newest first. */
export function Versus({ model, others }: { model: Version; others: readonly Version[] }) {
  const [chosen, setChosen] = useState<number>();
  const other =
    others.find(({ id }) => id === chosen) ??
    others.find(({ live }) => live) ??
    others.find(({ version }) => version < model.version) ??
    others.at(-1);
  const picker = (
    <Select
      aria-label={t.other}
      options={others.map(({ id, version, photos }) => [
        String(id),
        `${models.version(version)} · ${models.photos(photos)}`,
      ])}
      value={String(other?.id)}
      onChange={(id) => setChosen(Number(id))}
    />
  );
  return (
    <Section title={t.compare} about={t.compareAbout} actions={picker}>
      {other && <Paired key={other.id} model={model} other={other} />}
    </Section>
  );
}

function Paired({ model, other }: { model: Version; other: Version }) {
  const path = { study: useStudy().key, model: model.id, other: other.id };
  const versus = useLoad(
    () => ok(api.GET("/api/studies/{study}/models/{model}/versus/{other}", { params: { path } })),
    [],
  );
  return (
    <Loading of={versus}>
      {(splits) => (
        <Table
          label={t.compare}
          headings={[
            t.patients,
            models.version(model.version),
            models.version(other.version),
            t.difference,
            "",
          ]}
        >
          {(["test", "validation"] as const).map((split) => {
            const comparison = splits[split];
            return (
              <tr key={split}>
                <th scope="row">
                  {models.splits[split]}
                  {comparison && <p class="hint">{nameIn(models.metrics, comparison.metric)}</p>}
                </th>
                {comparison ? (
                  <Cells {...comparison} />
                ) : (
                  <td colSpan={4} class="muted">
                    {t.tooFew}
                  </td>
                )}
              </tr>
            );
          })}
        </Table>
      )}
    </Loading>
  );
}

function Cells({ first, second, difference }: Schemas["Comparison"]) {
  const [verdict, tone] =
    difference.low > 0
      ? [t.verdicts.better, "good"]
      : difference.high < 0
        ? [t.verdicts.worse, "warning"]
        : [t.verdicts.unclear, ""];
  return (
    <>
      <td>
        <Estimate figure={second} format={formatScore} />
      </td>
      <td>
        <Estimate figure={first} format={formatScore} />
      </td>
      <td>
        <Estimate figure={difference} format={formatChange} />
      </td>
      <td>
        <span class={`badge ${tone}`}>{verdict}</span>
      </td>
    </>
  );
}
