import type { Schemas } from "../../api";
import { t } from "../../i18n/mapping";
import { SelectField } from "../../ui/Form";
import { optionsIn } from "../../ui/Select";

export type Encoding = NonNullable<Schemas["PatientUploadRequest"]["encoding"]> | "";

/** A text table does not state its encoding, and a few can be read in two ways. */
export function EncodingField({ value, onChange }: { value: Encoding; onChange: (value: Encoding) => void }) {
  return (
    <SelectField
      label={t.encoding}
      hint={t.encodingHint}
      options={[["", t.anyEncoding], ...optionsIn(t.encodings)]}
      value={value}
      onChange={onChange}
    />
  );
}
