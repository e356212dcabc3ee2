import { useState } from "preact/hooks";

import { api, ok, type Schemas } from "../../api";
import { localized } from "../../i18n";
import { t } from "../../i18n/settings";
import { t as shell } from "../../i18n/shell";
import { useStudy } from "../../shell";
import { Confirm } from "../../ui/Confirm";
import { SelectField } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import { useAttributes } from "../patients/attributes";
import { blankOption, optionsOf } from "./draft";
import { NameFields } from "./NameFields";
import { Options } from "./Options";

const TYPES = ["number", "choice", "text"] as const;

export function optionList(options: Schemas["Option"][] = []): string {
  return options
    .filter((option) => !option.retired)
    .map((option) => localized(option))
    .join(shell.comma);
}

export function Attributes() {
  const attributes = useAttributes();
  const [adding, setAdding] = useState(false);
  const add = (
    <button type="button" class="button" onClick={() => setAdding(true)}>
      {t.addAttribute}
    </button>
  );
  return (
    <Section title={t.attributes} about={t.attributesAbout} actions={add}>
      <Loading of={attributes}>
        {(list) =>
          list.length === 0 ? (
            <p class="muted">{t.noAttributes}</p>
          ) : (
            <Table label={t.attributes} headings={[t.attribute, t.kind, t.key]}>
              {list.map((attribute) => (
                <tr key={attribute.key}>
                  <th scope="row">
                    {localized(attribute)}
                    <div class="hint">{optionList(attribute.options)}</div>
                  </th>
                  <td>{t.types[attribute.type]}</td>
                  <td>
                    <code>{attribute.key}</code>
                  </td>
                </tr>
              ))}
            </Table>
          )
        }
      </Loading>
      {adding && <NewAttribute onAdded={attributes.reload} onClose={() => setAdding(false)} />}
    </Section>
  );
}

function NewAttribute({ onAdded, onClose }: { onAdded: () => void; onClose: () => void }) {
  const study = useStudy().key;
  const [names, setNames] = useState({ key: "", en: "", zh: "" });
  const [type, setType] = useState<Schemas["Attribute"]["type"]>("number");
  const [options, setOptions] = useState([blankOption(0), blankOption(1)]);
  async function add() {
    const body = { ...names, type, options: type === "choice" ? optionsOf(options) : [] };
    await ok(api.POST("/api/studies/{study}/attributes", { params: { path: { study } }, body }));
    onAdded();
  }
  return (
    <Confirm title={t.addAttribute} submit={t.addIt} wide act={add} onClose={onClose}>
      <NameFields thing={names} stored={false} onChange={setNames} />
      <SelectField
        label={t.kind}
        hint={t.attributeIsFixed}
        options={TYPES.map((one) => [one, t.types[one]])}
        value={type}
        onChange={setType}
      />
      {type === "choice" && <Options options={options} onChange={setOptions} />}
    </Confirm>
  );
}
