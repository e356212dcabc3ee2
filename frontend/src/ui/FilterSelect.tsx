import { type Options, Select } from "./Select";

interface Props {
  label: string;
  /** The words for no filter. They stand in for a visible label. */
  any: string;
  options: Options;
  value: string;
  onChange: (value: string) => void;
}

/** One filter in a row above a list. */
export function FilterSelect({ label, any, options, value, onChange }: Props) {
  return <Select aria-label={label} options={[["", any], ...options]} value={value} onChange={onChange} />;
}
