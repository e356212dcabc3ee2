import "./cases.css";

import type { Schemas } from "../../api";
import { t } from "../../i18n/labels";
import { Icon } from "../../ui/Icon";

export type Status = keyof Schemas["StatusCounts"];

/** From settled to open. */
export const STATUSES = ["final", "not_assessable", "excluded", "in_review", "disputed", "pending"] as const;

const RING = "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16z";
const ICONS = {
  final: "M5 12.5l4.5 4.5L19 7.5",
  not_assessable: `${RING}M8.5 12h7`,
  excluded: "M7 7l10 10M17 7L7 17",
  in_review: "M11 5a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM15.5 15.5L20 20",
  disputed: "M5 9.5h14M5 14.5h14M15 5L9 19",
  pending: `${RING}M12 8v4l2.5 2`,
  hidden: "M6 11h12v8H6zM9 11V8a3 3 0 0 1 6 0v3",
};

/** A status as a shape, beside its name or other `text`. A hidden case has no status. */
export function CaseStatus({ status, text }: { status: Status | null; text?: string }) {
  const shown = status ?? "hidden";
  return (
    <span class={`case-status ${shown}`}>
      <Icon path={ICONS[shown]} />
      <span>{text ?? t.statuses[shown]}</span>
    </span>
  );
}
