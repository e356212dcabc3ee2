import { api, type Loaded, ok, type Schemas, useLoad } from "../../api";
import { t } from "../../i18n/protocols";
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

/** An input, class or setting of a protocol. One with no translation goes by its key. */
export function partName(name: string): string {
  const known: Record<string, string> = t.parts;
  return known[name] ?? name;
}

/** A run's inputs, classes and settings, in the study's words. */
export function useInputs(): (run: RunRow) => string {
  const nameOf = useNames();
  return ({ use, target }) => {
    const named = (key: string) => (nameOf(key) === key ? nameOf(target, key) : nameOf(key));
    return [...new Set([...Object.keys(t.parts), ...Object.keys(use).sort()])]
      .flatMap((name) =>
        use[name] ? t.part(partName(name), use[name].split(",").map(named).join(" / ")) : [],
      )
      .join(shell.comma);
  };
}
