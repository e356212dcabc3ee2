import { api, type Loaded, ok, type Schemas, useLoad } from "../../api";
import { localized } from "../../i18n";
import { t } from "../../i18n/members";
import { t as shell } from "../../i18n/shell";
import { type Question, type Role, useStudy } from "../../shell";
import { parseRule } from "../settings/rule";

type Member = Schemas["Member"];

export function useMembers(): Loaded<Member[]> {
  const study = useStudy().key;
  return useLoad(() => ok(api.GET("/api/studies/{study}/members", { params: { path: { study } } })), [study]);
}

/** A sentence for each way in which these people cannot bring these questions to an end. */
export function shortages(questions: readonly Question[], members: readonly Member[]): string[] {
  const holders = (role: Role) => members.filter((member) => member.roles.includes(role)).length;
  const asked = questions.filter((question) => !question.retired);
  const found = asked.flatMap((question) => {
    const { needed, seats } = parseRule(question.rule);
    const readers = holders(question.answered_by);
    if (readers === 0) return t.nobody(localized(question), shell.roles[question.answered_by]);
    if (readers < needed) return t.tooFew(localized(question), readers, needed);
    return readers < seats ? t.noTieBreak(localized(question), readers, seats) : [];
  });
  const adjudicates = asked.some((question) => question.review || parseRule(question.rule).needed > 1);
  return adjudicates && holders("adjudicator") === 0 ? [...found, t.noAdjudicator] : found;
}

export function Shortages({ title, found }: { title: string; found: string[] }) {
  if (found.length === 0) return null;
  return (
    <div class="notice warning" role="status">
      <div class="stack tight">
        <strong>{title}</strong>
        {found.map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
      </div>
    </div>
  );
}
