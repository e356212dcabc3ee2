import type { Schemas } from "../../api";
import { localized } from "../../i18n";
import { t as shell } from "../../i18n/shell";
import type { Attribute } from "../patients/attributes";

const SIGNS = { at_least: "≥", above: ">", at_most: "≤", below: "<" };

export type End = keyof typeof SIGNS;

/** What the study calls the thing that has this key. */
export function nameAmong(things: readonly Schemas["Option"][] | undefined, key: string): string {
  return localized(things?.find((thing) => thing.key === key) ?? { key });
}

export function conditionOf(criterion: Schemas["Criterion"], attributes: Attribute[]): string {
  const options = attributes.find(({ key }) => key === criterion.attribute)?.options;
  const values = criterion.one_of?.map((key) => nameAmong(options, key)).join(" / ");
  const ends = (Object.keys(SIGNS) as End[]).flatMap((end) =>
    criterion[end] == null ? [] : [`${SIGNS[end]} ${criterion[end]}`],
  );
  return `${nameAmong(attributes, criterion.attribute)} ${values ? `= ${values}` : ends.join(shell.comma)}`;
}
