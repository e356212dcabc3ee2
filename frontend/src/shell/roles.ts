import type { Schemas } from "../api";
import { formatList } from "../i18n";
import { t } from "../i18n/shell";

export type Role = Schemas["Membership"]["roles"][number];

export const READERS: readonly Role[] = ["physician", "annotator"];
export const STAFF: readonly Role[] = ["lead", "adjudicator", "coordinator", "researcher"];
export const ROLES: readonly Role[] = [...READERS, ...STAFF];

export function holds(member: { roles: readonly Role[] }, wanted: readonly Role[]): boolean {
  return wanted.some((role) => member.roles.includes(role));
}

export function studyUrl(study: string, path = ""): string {
  return `/s/${encodeURIComponent(study)}${path && `/${path}`}`;
}

/** Where a member's work starts. A lead holds many roles, and wants the overview before the disputes. */
export function landingUrl(study: Schemas["Membership"]): string {
  if (holds(study, READERS)) return studyUrl(study.key, "read");
  const adjudicates = holds(study, ["adjudicator"]) && !holds(study, ["lead"]);
  return studyUrl(study.key, adjudicates ? "adjudication" : "");
}

export function roleList(roles: readonly Role[]): string {
  return formatList(roles.map((role) => t.roles[role]));
}
