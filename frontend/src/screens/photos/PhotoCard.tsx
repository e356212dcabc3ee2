import type { Schemas } from "../../api";
import { localized } from "../../i18n";
import { t as labels } from "../../i18n/labels";
import { t } from "../../i18n/photos";
import { type Question, useStudy } from "../../shell";
import { withQuery } from "../../ui/filters";
import { CaptionLine } from "../cases/CaptionLine";
import { CaseStatus } from "../cases/CaseStatus";
import { type Outlines, pathOf, Thumbnail } from "../cases/Thumbnail";
import { caseText } from "../cases/wording";
import { Standing } from "../flags/FlagBadges";

type Photo = Schemas["Photo"];

interface Asked {
  question: Question;
  case: Schemas["Case"];
}

/** A photo's cases, each with its question, in the order of `questions`. */
export function askedOf(photo: Photo, questions: readonly Question[]): Asked[] {
  return questions.flatMap((question) =>
    photo.cases.filter((one) => one.question === question.key).map((one) => ({ question, case: one })),
  );
}

function sketchesOf({ width, height }: Photo, asked: readonly Asked[]): Outlines {
  const drawn = (kind: Question["kind"]) =>
    pathOf(asked.flatMap((one) => (one.question.kind === kind ? (one.case.sketch ?? []) : [])));
  return { width, height, solid: drawn("mask"), dashed: drawn("boxes") };
}

/** A thumbnail with the labels of every question that is asked, or `only` of one. */
export function PhotoCard({ photo, only }: { photo: Photo; only: string }) {
  const study = useStudy();
  const asked = askedOf(
    photo,
    study.questions.filter(({ key, retired }) => (only ? key === only : !retired)),
  );
  const pending = asked.filter((one) => one.case.status === "pending").length;
  const hidden = asked.filter((one) => one.case.hidden).length;
  return (
    <a class="case-card" href={withQuery(study.url(`photos/${photo.id}`), { question: only })}>
      {photo.consented ? (
        <Thumbnail photo={photo.id} over={sketchesOf(photo, asked)} />
      ) : (
        <div class="photos-withheld">{t.lacking.label}</div>
      )}
      <div class="case-caption">
        <strong title={photo.name ?? undefined}>{photo.name ?? labels.photo(photo.id)}</strong>
        <Standing photo={photo} />
        {asked
          .filter((one) => !one.case.hidden && one.case.status !== "pending")
          .map((one) => (
            <CaptionLine key={one.case.id} name={localized(one.question)}>
              <CaseStatus status={one.case.status} text={caseText(one.question, one.case)} />
            </CaptionLine>
          ))}
        {pending > 0 && <CaseStatus status="pending" text={t.pending(pending)} />}
        {hidden > 0 && <CaseStatus status={null} text={t.hidden(hidden)} />}
      </div>
    </a>
  );
}
