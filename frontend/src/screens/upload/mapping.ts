import { type Loaded, type Schemas, useLoad } from "../../api";
import { useStudy } from "../../shell";
import type { Encoding } from "./EncodingField";
import { postForm } from "./send";

/** What the user has said about a table, by its own headers. The server finds the rest by name. */
export interface Mapping {
  encoding: Encoding;
  columns: Record<string, string>;
  values: Record<string, Record<string, string>>;
}

export const BY_NAME: Mapping = { encoding: "", columns: {}, values: {} };

export function mappingFields({ encoding, columns, values }: Mapping) {
  return {
    encoding: encoding || undefined,
    columns: JSON.stringify(columns),
    values: JSON.stringify(values),
  };
}

/** The options that were chosen for a column's values belong to its former target. */
export function withColumn(mapping: Mapping, header: string, target: string): Mapping {
  return {
    ...mapping,
    columns: { ...mapping.columns, [header]: target },
    values: { ...mapping.values, [header]: {} },
  };
}

export function withValue(mapping: Mapping, header: string, text: string, option: string): Mapping {
  return {
    ...mapping,
    values: { ...mapping.values, [header]: { ...mapping.values[header], [text]: option } },
  };
}

export function useTablePreview(
  table: File | undefined,
  mapping: Mapping,
): Loaded<Schemas["TablePreview"] | undefined> {
  const study = useStudy().key;
  return useLoad(
    async () =>
      table && postForm({ study }, "imports/patients/preview", { table, ...mappingFields(mapping) }),
    [study, table, mapping],
  );
}
