import type { Schemas } from "../../api";
import { formatList, localized, nameAmong } from "../../i18n";
import type { Attribute } from "../patients/attributes";

const SIGNS = { at_least: "≥", above: ">", at_most: "≤", below: "<" };

export type End = keyof typeof SIGNS;

export function optionList(options: Schemas["Option"][] = []): string {
  return formatList(options.filter(({ retired }) => !retired).map(localized));
}

export function conditionOf(criterion: Schemas["Criterion"], attributes: Attribute[]): string {
  const options = attributes.find(({ key }) => key === criterion.attribute)?.options;
  const values = criterion.one_of?.map((key) => nameAmong(options, key)).join(" / ");
  const ends = (Object.keys(SIGNS) as End[]).flatMap((end) =>
    criterion[end] == null ? [] : [`${SIGNS[end]} ${criterion[end]}`],
  );
  return `${nameAmong(attributes, criterion.attribute)} ${values ? `= ${values}` : formatList(ends)}`;
}
