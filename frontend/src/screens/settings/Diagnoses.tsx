import { useState } from "preact/hooks";

import { api, ok, type Schemas, useLoad } from "../../api";
import { formatList, localized, nameAmong } from "../../i18n";
import { base } from "../../i18n/base";
import { t } from "../../i18n/eligibility";
import { useStudy } from "../../shell";
import { Confirm } from "../../ui/Confirm";
import { SelectField } from "../../ui/Form";
import { useGrowing } from "../../ui/growing";
import { Loading } from "../../ui/Loading";
import { firstRows } from "../../ui/longList";
import { Section, Table } from "../../ui/Section";
import { type Attribute, AttributeFields, type Typed } from "../patients/attributes";
import { RowButtons } from "./RowButtons";

type Diagnosis = Schemas["Diagnosis"];

const ROUTE = "/api/studies/{study}/diagnoses/{attribute}";

interface Props {
  attributes: Attribute[];
  onChanged: () => void;
}

export function Diagnoses({ diagnoses, attributes, onChanged }: Props & { diagnoses: Diagnosis[] }) {
  const [adding, setAdding] = useState(false);
  const open = attributes.filter(
    ({ key, type }) => type === "choice" && !diagnoses.some((diagnosis) => diagnosis.key === key),
  );
  const possible = open.length > 0 && attributes.some(({ type }) => type === "number");
  const add = useStudy().holds("lead") && possible && (
    <button type="button" class="button" onClick={() => setAdding(true)}>
      {t.define}
    </button>
  );
  return (
    <Section title={t.diagnoses} about={t.diagnosesAbout} actions={add}>
      {diagnoses.length === 0 && <p class="muted">{t.noDiagnoses}</p>}
      {diagnoses.map((diagnosis) => (
        <Defined key={diagnosis.key} diagnosis={diagnosis} attributes={attributes} onChanged={onChanged} />
      ))}
      {adding && (
        <Definition
          offered={open}
          attributes={attributes}
          onChanged={onChanged}
          onClose={() => setAdding(false)}
        />
      )}
    </Section>
  );
}

function Defined({ diagnosis, attributes, onChanged }: Props & { diagnosis: Diagnosis }) {
  const study = useStudy();
  const path = { study: study.key, attribute: diagnosis.key };
  const { size, more } = useGrowing(10);
  const found = useLoad(
    () => firstRows((query) => ok(api.GET(`${ROUTE}/contradictions`, { params: { path, query } })), size),
    [diagnosis, size],
  );
  const [editing, setEditing] = useState(false);
  const recordedIn = attributes.filter(({ key }) => key === diagnosis.key);
  const name = nameAmong(attributes, diagnosis.key);
  const option = (key: string) => nameAmong(recordedIn[0]?.options, key);
  const listed = (values: Record<string, number>, sign: string) =>
    formatList(
      Object.entries(values).map(([key, value]) => `${nameAmong(attributes, key)} ${sign} ${value}`),
    );
  return (
    <div class="stack tight">
      <div class="row spread">
        <h3>{name}</h3>
        <RowButtons
          name={name}
          onEdit={() => setEditing(true)}
          remove={() => ok(api.DELETE(ROUTE, { params: { path } })).then(onChanged)}
          warning={t.forgetWhy}
        />
      </div>
      <p class="hint">{t.definedBy(option(diagnosis.positive), listed(diagnosis.thresholds, "≥"))}</p>
      <Loading of={found}>
        {({ count, results }) =>
          count === 0 ? (
            <p class="muted">{t.consistent}</p>
          ) : (
            <>
              <p class="notice warning">{t.contradictions(count)}</p>
              <Table label={name} headings={[t.patient, t.recorded, t.measured]}>
                {results.map(({ patient, code, recorded, values, reaches_threshold }) => (
                  <tr key={patient}>
                    <th scope="row">
                      <a href={study.url(`patients/${patient}`)}>{code}</a>
                    </th>
                    <td>{option(recorded)}</td>
                    <td>
                      {listed(values, "=")}
                      <div class="hint">{reaches_threshold ? t.tooHigh : t.tooLow}</div>
                    </td>
                  </tr>
                ))}
              </Table>
              {more(count)}
            </>
          )
        }
      </Loading>
      {editing && (
        <Definition
          stored={diagnosis}
          offered={recordedIn}
          attributes={attributes}
          onChanged={onChanged}
          onClose={() => setEditing(false)}
        />
      )}
    </div>
  );
}

interface DefinitionProps extends Props {
  stored?: Diagnosis;
  /** The attributes in which the diagnosis may be recorded. */
  offered: Attribute[];
  onClose: () => void;
}

function Definition({ stored, offered, attributes, onChanged, onClose }: DefinitionProps) {
  const study = useStudy().key;
  const [key, setKey] = useState(offered[0]?.key ?? "");
  const [chosen, setChosen] = useState(stored?.positive);
  const [typed, setTyped] = useState<Typed>({});
  const options = offered.find((one) => one.key === key)?.options ?? [];
  const positive = (options.find((one) => one.key === chosen) ?? options.at(-1))?.key ?? "";
  async function save() {
    const filled = Object.entries({ ...stored?.thresholds, ...typed }).filter(([, value]) => value !== "");
    const thresholds = Object.fromEntries(filled.map(([measure, value]) => [measure, Number(value)]));
    const params = { path: { study, attribute: key } };
    await ok(api.PUT(ROUTE, { params, body: { key, positive, thresholds } }));
    onChanged();
  }
  return (
    <Confirm title={t.define} submit={base.save} wide act={save} onClose={onClose}>
      <div class="form-columns">
        <SelectField
          label={t.diagnosis}
          options={offered.map((one) => [one.key, localized(one)])}
          value={key}
          onChange={setKey}
        />
        <SelectField
          label={t.positive}
          options={options.map((one) => [one.key, localized(one)])}
          value={positive}
          onChange={setChosen}
        />
      </div>
      <fieldset class="form-group">
        <legend>{t.thresholds}</legend>
        <AttributeFields
          attributes={attributes.filter(({ type }) => type === "number")}
          stored={stored?.thresholds}
          typed={typed}
          onChange={setTyped}
        />
        <span class="hint">{t.thresholdsHint}</span>
      </fieldset>
    </Confirm>
  );
}
