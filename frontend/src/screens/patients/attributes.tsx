import { api, type Loaded, ok, type Schemas, useLoad } from "../../api";
import { localized } from "../../i18n";
import { t } from "../../i18n/patients";
import { useStudy } from "../../shell";
import { SelectField, TextField } from "../../ui/Form";

export type Attribute = Schemas["Attribute"];
type Patient = Schemas["Patient"];

/** Attributes by key, as their fields hold them. */
export type Typed = Partial<Record<string, string>>;

export function useAttributes(): Loaded<Attribute[]> {
  const study = useStudy().key;
  return useLoad(
    () => ok(api.GET("/api/studies/{study}/attributes", { params: { path: { study } } })),
    [study],
  );
}

export function usePatient(id: string): Loaded<Patient> {
  const params = { path: { study: useStudy().key, patient: Number(id) } };
  return useLoad(
    () => ok(api.GET("/api/studies/{study}/patients/{patient}", { params })),
    [params.path.study, id],
  );
}

export function nameOf(patient: Pick<Patient, "id" | "code">): string {
  return patient.code ?? t.numbered(patient.id);
}

export function shown(attribute: Attribute, patient: Patient): string | undefined {
  const value = patient.attributes?.[attribute.key];
  const option = attribute.options?.find(({ key }) => key === value);
  return option ? localized(option) : value?.toString();
}

/** For the API: an emptied field clears its attribute, and one that was not touched is left out. */
export function valuesOf(attributes: Attribute[], typed: Typed): NonNullable<Patient["attributes"]> {
  const values: NonNullable<Patient["attributes"]> = {};
  for (const { key, type } of attributes) {
    const text = typed[key];
    if (text !== undefined) values[key] = text.trim() === "" ? null : type === "number" ? Number(text) : text;
  }
  return values;
}

interface Props {
  attributes: Attribute[];
  stored?: Patient["attributes"];
  typed: Typed;
  onChange: (typed: Typed) => void;
}

export function AttributeFields({ attributes, stored, typed, onChange }: Props) {
  if (attributes.length === 0) return null;
  return (
    <div class="form-columns">
      {attributes.map((attribute) => {
        const { key, type, options = [] } = attribute;
        const field = {
          label: localized(attribute),
          value: typed[key] ?? String(stored?.[key] ?? ""),
          onChange: (value: string) => onChange({ ...typed, [key]: value }),
        };
        const offered = options.filter((option) => !option.retired || option.key === field.value);
        return type === "choice" ? (
          <SelectField
            key={key}
            {...field}
            options={[["", t.notRecorded], ...offered.map((one) => [one.key, localized(one)] as const)]}
          />
        ) : (
          <TextField key={key} {...field} type={type} step="any" maxLength={2000} />
        );
      })}
    </div>
  );
}
