import { useState } from "preact/hooks";

import { api, ok, type Schemas } from "../../api";
import { localized } from "../../i18n";
import { base } from "../../i18n/base";
import { t } from "../../i18n/eligibility";
import { useStudy } from "../../shell";
import { Confirm } from "../../ui/Confirm";
import { Check, SelectField, TextArea, TextField } from "../../ui/Form";
import type { Attribute } from "../patients/attributes";
import { NameFields } from "./NameFields";
import type { End } from "./wording";

type Criterion = Schemas["Criterion"];

/** One end of a range, as its fields hold it. */
interface Bound {
  end: End | "";
  value: string;
}

const LOWER = ["at_least", "above"] as const;
const UPPER = ["at_most", "below"] as const;
const KINDS = ["include", "exclude"] as const;
const USUAL_IF_MISSING = { include: "exclude", exclude: "keep" } as const;

function boundOf(stored: Criterion | undefined, ends: readonly End[]): Bound {
  const end = ends.find((one) => stored?.[one] != null);
  return end ? { end, value: String(stored?.[end]) } : { end: "", value: "" };
}

interface Props {
  stored?: Criterion;
  attributes: Attribute[];
  onSaved: () => void;
  onClose: () => void;
}

export function CriterionDialog({ stored, attributes, onSaved, onClose }: Props) {
  const study = useStudy().key;
  const [names, setNames] = useState({ key: stored?.key ?? "", en: stored?.en ?? "", zh: stored?.zh ?? "" });
  const [kind, setKind] = useState(stored?.kind ?? "include");
  const [asked, setAsked] = useState(stored?.attribute ?? attributes[0]?.key ?? "");
  const [values, setValues] = useState(stored?.one_of ?? []);
  const [lower, setLower] = useState(boundOf(stored, LOWER));
  const [upper, setUpper] = useState(boundOf(stored, UPPER));
  const [chosenIfMissing, setIfMissing] = useState(stored?.if_missing);
  const ifMissing = chosenIfMissing ?? USUAL_IF_MISSING[kind];
  const attribute = attributes.find(({ key }) => key === asked);

  async function save() {
    const ends = [lower, upper].flatMap(({ end, value }) => (end ? [[end, Number(value)] as const] : []));
    const condition =
      attribute?.type === "number" ? Object.fromEntries(ends) : { one_of: values.filter(Boolean) };
    const body = { ...names, ...condition, kind, attribute: asked, if_missing: ifMissing };
    const path = { study, criterion: names.key };
    await (stored
      ? ok(api.PUT("/api/studies/{study}/criteria/{criterion}", { params: { path }, body }))
      : ok(api.POST("/api/studies/{study}/criteria", { params: { path }, body })));
    onSaved();
  }
  function ask(key: string) {
    setAsked(key);
    setValues([]);
  }
  return (
    <Confirm title={stored ? localized(stored) : t.add} submit={base.save} wide act={save} onClose={onClose}>
      <NameFields thing={names} stored={!!stored} onChange={setNames} />
      <div class="form-columns">
        <SelectField
          label={t.kind}
          hint={t.kindHints[kind]}
          options={KINDS.map((one) => [one, t.kinds[one]])}
          value={kind}
          onChange={setKind}
        />
        <SelectField
          label={t.attribute}
          options={attributes.map((one) => [one.key, localized(one)])}
          value={asked}
          onChange={ask}
        />
        <SelectField
          label={t.ifMissing}
          options={(["exclude", "keep"] as const).map((one) => [one, t.missingDoes[one]])}
          value={ifMissing}
          onChange={setIfMissing}
        />
      </div>
      {attribute?.type === "number" && (
        <>
          <BoundFields label={t.lower} ends={LOWER} bound={lower} onChange={setLower} />
          <BoundFields label={t.upper} ends={UPPER} bound={upper} onChange={setUpper} />
        </>
      )}
      {attribute?.type === "choice" && (
        <fieldset class="form-group">
          <legend>{t.options}</legend>
          {attribute.options?.map((option) => (
            <Check
              key={option.key}
              label={localized(option)}
              value={values.includes(option.key)}
              onChange={(on) =>
                setValues(on ? [...values, option.key] : values.filter((key) => key !== option.key))
              }
            />
          ))}
        </fieldset>
      )}
      {attribute?.type === "text" && (
        <TextArea
          label={t.values}
          hint={t.valuesHint}
          lang=""
          maxLength={2000}
          value={values.join("\n")}
          onChange={(text) => setValues(text.split("\n"))}
        />
      )}
    </Confirm>
  );
}

interface BoundProps {
  label: string;
  ends: readonly End[];
  bound: Bound;
  onChange: (bound: Bound) => void;
}

function BoundFields({ label, ends, bound, onChange }: BoundProps) {
  return (
    <div class="form-columns">
      <SelectField<End | "">
        label={label}
        options={[["", t.noEnd], ...ends.map((end) => [end, t.ends[end]] as const)]}
        value={bound.end}
        onChange={(end) => onChange({ ...bound, end })}
      />
      <TextField
        label={t.valueOf(label)}
        type="number"
        step="any"
        required
        disabled={!bound.end}
        value={bound.value}
        onChange={(value) => onChange({ ...bound, value })}
      />
    </div>
  );
}
