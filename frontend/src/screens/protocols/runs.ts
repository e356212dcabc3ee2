import { api, type Loaded, ok, type Schemas, useLoad } from "../../api";
import { t as shell } from "../../i18n/shell";
import { useStudy } from "../../shell";
import { useAttributes } from "../patients/attributes";
import { nameAmong } from "../settings/wording";

export type Protocol = Schemas["Protocol"];
export type RunRow = Schemas["Run"];

export function useProtocols(): Loaded<Protocol[]> {
  return useLoad(() => ok(api.GET("/api/protocols")), []);
}

/** What the study calls a question or an attribute, or one of its options. */
export function useNames(): (key: string, option?: string) => string {
  const things = [...useStudy().questions, ...(useAttributes().data ?? [])];
  return (key, option) =>
    option === undefined
      ? nameAmong(things, key)
      : nameAmong(things.find((thing) => thing.key === key)?.options, option);
}

/** A run's inputs as the command line takes them. */
export function inputsOf({ use }: RunRow): string {
  return Object.entries(use)
    .flatMap(([name, value]) => (value ? [`${name}=${value}`] : []))
    .sort()
    .join(shell.comma);
}
