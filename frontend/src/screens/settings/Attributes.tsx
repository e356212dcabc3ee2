import { useState } from "preact/hooks";

import { api, ok } from "../../api";
import { localized } from "../../i18n";
import { base } from "../../i18n/base";
import { t } from "../../i18n/settings";
import { useStudy } from "../../shell";
import { Confirm } from "../../ui/Confirm";
import { SelectField } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import { type Attribute, useAttributes } from "../patients/attributes";
import { blankOption, optionDrafts, optionsOf } from "./draft";
import { NameFields } from "./NameFields";
import { Options } from "./Options";
import { RowButtons } from "./RowButtons";
import { optionList } from "./wording";

const TYPES = ["number", "choice", "text"] as const;

export function Attributes() {
  const attributes = useAttributes();
  const study = useStudy().key;
  const [editing, setEditing] = useState<{ stored?: Attribute }>();

  async function remove({ key }: Attribute) {
    const path = { study, attribute: key };
    await ok(api.DELETE("/api/studies/{study}/attributes/{attribute}", { params: { path } }));
    attributes.reload();
  }
  const add = (
    <button type="button" class="button" onClick={() => setEditing({})}>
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
            <Table label={t.attributes} headings={[t.attribute, t.kind, t.key, ""]}>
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
                  <td>
                    <RowButtons
                      name={localized(attribute)}
                      onEdit={() => setEditing({ stored: attribute })}
                      remove={() => remove(attribute)}
                      warning={t.removeAttributeWhy}
                    />
                  </td>
                </tr>
              ))}
            </Table>
          )
        }
      </Loading>
      {editing && (
        <AttributeDialog
          stored={editing.stored}
          onSaved={attributes.reload}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}

interface DialogProps {
  stored?: Attribute;
  onSaved: () => void;
  onClose: () => void;
}

function AttributeDialog({ stored, onSaved, onClose }: DialogProps) {
  const study = useStudy().key;
  const [names, setNames] = useState({ key: stored?.key ?? "", en: stored?.en ?? "", zh: stored?.zh ?? "" });
  const [type, setType] = useState(stored?.type ?? "number");
  const [options, setOptions] = useState(
    stored?.options?.length ? optionDrafts(stored.options) : [blankOption(0), blankOption(1)],
  );
  async function save() {
    const body = { ...names, type, options: type === "choice" ? optionsOf(options) : [] };
    const path = { study, attribute: names.key };
    await (stored
      ? ok(api.PATCH("/api/studies/{study}/attributes/{attribute}", { params: { path }, body }))
      : ok(api.POST("/api/studies/{study}/attributes", { params: { path }, body })));
    onSaved();
  }
  const [title, submit] = stored ? [localized(stored), base.save] : [t.addAttribute, t.addIt];
  return (
    <Confirm title={title} submit={submit} wide act={save} onClose={onClose}>
      <NameFields thing={names} stored={!!stored} onChange={setNames} />
      <SelectField
        label={t.kind}
        hint={t.attributeKindHint}
        options={TYPES.map((one) => [one, t.types[one]])}
        value={type}
        onChange={setType}
      />
      {type === "choice" && <Options options={options} onChange={setOptions} />}
    </Confirm>
  );
}
