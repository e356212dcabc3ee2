import { api, type Loaded, ok, type Schemas, useLoad } from "../../api";
import { formatList, nameAmong, nameIn } from "../../i18n";
import { t } from "../../i18n/protocols";
import { useStudy } from "../../shell";
import { useAttributes } from "../patients/attributes";

export type Protocol = Schemas["Protocol"];
export type RunRow = Schemas["Run"];

export function useProtocols(): Loaded<Protocol[]> {
  return useLoad(() => ok(api.GET("/api/protocols")), []);
}

/** What the study calls a question or an attribute, or one of its options. */
export type NameOf = (key: string, option?: string) => string;

/** It asks for the attributes, so a screen calls it once. */
export function useNames(): NameOf {
  const things = [...useStudy().questions, ...(useAttributes().data ?? [])];
  return (key, option) =>
    option === undefined
      ? nameAmong(things, key)
      : nameAmong(things.find((thing) => thing.key === key)?.options, option);
}

/** An input, class or setting of a protocol. One with no translation goes by its key. */
export function partName(name: string): string {
  return nameIn(t.parts, name);
}

/** A run's inputs, classes and settings, in the study's words. */
export function inputsOf({ use, target }: RunRow, nameOf: NameOf): string {
  const named = (key: string) => (nameOf(key) === key ? nameOf(target, key) : nameOf(key));
  return formatList(
    [...new Set([...Object.keys(t.parts), ...Object.keys(use).sort()])].flatMap((name) =>
      use[name] ? t.part(partName(name), use[name].split(",").map(named).join(" / ")) : [],
    ),
  );
}
