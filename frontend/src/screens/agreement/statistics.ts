import type { Schemas } from "../../api";
import { formatNumber, formatPercent } from "../../i18n";
import type { Format } from "../../ui/Estimate";

export type Figures = Schemas["AgreementFigures"];
export type Statistic = keyof Figures;

/** The parameters that every route of the dashboard takes. */
export interface Scope {
  path: { study: string; question: string };
  query: { subset: "all" | "sample" | "unaided" };
}

export function formatOf(statistic: Statistic): Format {
  if (["share", "percent_agreement", "specific_agreement"].includes(statistic))
    return (share) => formatPercent(share, 1);
  return (value) => formatNumber(value, 3);
}

/** The statistics that any of `rows` has, in the server's order. */
export function statisticsOf(...rows: Figures[]): Statistic[] {
  return [...new Set(rows.flatMap((figures) => Object.keys(figures) as Statistic[]))];
}

export function withSnapshot({ path, query }: Scope, snapshot: boolean) {
  return { params: { path, query: { ...query, snapshot } } };
}
