import type { SelectHTMLAttributes } from "preact";

export type Options<Value = string> = readonly (readonly [value: Value, label: string])[];

interface Props<Value> extends Pick<
  SelectHTMLAttributes,
  "id" | "aria-label" | "aria-describedby" | "disabled" | "required"
> {
  options: Options<Value>;
  value: Value;
  onChange: (value: Value) => void;
}

export function Select<Value extends string>({ options, onChange, ...select }: Props<Value>) {
  return (
    <select {...select} onChange={(event) => onChange(event.currentTarget.value as Value)}>
      {options.map(([key, name]) => (
        <option key={key} value={key}>
          {name}
        </option>
      ))}
    </select>
  );
}

/** The options of a catalog's list of names. */
export function optionsIn<Key extends string>(names: Readonly<Record<Key, string>>): Options<Key> {
  return Object.entries(names) as [Key, string][];
}
