import { useState } from "preact/hooks";

import { api, ok, type Schemas, useLoad } from "../../api";
import { localized } from "../../i18n";
import { t } from "../../i18n/eligibility";
import { t as shell } from "../../i18n/shell";
import { useStudy } from "../../shell";
import { Loading } from "../../ui/Loading";
import { PageHeading, Section, Table } from "../../ui/Section";
import { type Attribute, useAttributes } from "../patients/attributes";
import { CriterionDialog } from "./CriterionDialog";
import { Diagnoses } from "./Diagnoses";
import { RowButtons } from "./RowButtons";
import { conditionOf } from "./wording";

type Criterion = Schemas["Criterion"];

export function Eligibility() {
  const study = useStudy();
  const attributes = useAttributes();
  const standing = useLoad(
    () => ok(api.GET("/api/studies/{study}/eligibility", { params: { path: { study: study.key } } })),
    [study.key],
  );
  const settings = { title: shell.screens.settings, href: study.url("settings") };
  return (
    <div class="page narrow">
      <PageHeading title={t.title} about={t.about} above={study.holds("lead") ? settings : undefined} />
      <Loading of={attributes}>
        {(list) => (
          <Loading of={standing}>
            {(data) => (
              <>
                <Criteria standing={data} attributes={list} onChanged={standing.reload} />
                <Diagnoses diagnoses={data.diagnoses} attributes={list} onChanged={standing.reload} />
              </>
            )}
          </Loading>
        )}
      </Loading>
    </div>
  );
}

interface Props {
  standing: Schemas["Eligibility"];
  attributes: Attribute[];
  onChanged: () => void;
}

function Criteria({ standing, attributes, onChanged }: Props) {
  const study = useStudy();
  const [editing, setEditing] = useState<{ stored?: Criterion }>();

  async function remove({ key }: Criterion) {
    const path = { study: study.key, criterion: key };
    await ok(api.DELETE("/api/studies/{study}/criteria/{criterion}", { params: { path } }));
    onChanged();
  }
  const add = study.holds("lead") && attributes.length > 0 && (
    <button type="button" class="button" onClick={() => setEditing({})}>
      {t.add}
    </button>
  );
  return (
    <Section title={t.criteria} about={t.criteriaAbout} actions={add}>
      {standing.criteria.length === 0 ? (
        <p class="muted">{attributes.length > 0 ? t.noCriteria : t.needsAttributes}</p>
      ) : (
        <Table label={t.criteria} headings={[t.criterion, t.kind, t.byValue, t.missing, ""]}>
          {standing.criteria.map(({ criterion, by_value, missing }) => (
            <tr key={criterion.key}>
              <th scope="row">
                {localized(criterion)}
                <div class="hint">{conditionOf(criterion, attributes)}</div>
              </th>
              <td>{t.kinds[criterion.kind]}</td>
              <td>{by_value}</td>
              <td>
                {missing} <span class="hint">{t.missingFate[criterion.if_missing ?? "keep"]}</span>
              </td>
              <td>
                <RowButtons
                  name={localized(criterion)}
                  onEdit={() => setEditing({ stored: criterion })}
                  remove={() => remove(criterion)}
                  warning={t.removeWhy}
                />
              </td>
            </tr>
          ))}
        </Table>
      )}
      <p role="status">
        {t.standing(standing.eligible, standing.patients)}{" "}
        {standing.hidden > 0 && <span class="muted">{t.hidden(standing.hidden)}</span>}
      </p>
      {editing && (
        <CriterionDialog
          stored={editing.stored}
          attributes={attributes}
          onSaved={onChanged}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}
