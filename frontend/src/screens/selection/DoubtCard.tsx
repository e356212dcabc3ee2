import "./selection.css";

import { useState } from "preact/hooks";

import { api, ok, type Schemas, useAction } from "../../api";
import { localized } from "../../i18n";
import { t as labels } from "../../i18n/labels";
import { t } from "../../i18n/rereads";
import { useStudy } from "../../shell";
import { Confirm } from "../../ui/Confirm";
import { withQuery } from "../../ui/filters";
import { TextField } from "../../ui/Form";
import { Problem } from "../../ui/Status";
import { useQuestion } from "../cases/questions";
import { pathOf, Thumbnail } from "../cases/Thumbnail";
import { optionName } from "../cases/wording";

interface Props {
  doubt: Schemas["Reread"];
  onRuled: () => void;
}

export function DoubtCard({ doubt, onRuled }: Props) {
  const study = useStudy();
  const question = useQuestion(doubt.question);
  if (!question) return null;
  const { photo, width, height, sketch, choice, option } = doubt;
  // A drawing shows on the thumbnail, unless it is empty.
  const final = choice ? optionName(question, choice) : sketch.length === 0 && labels.emptyMask;
  const adjudicates = study.holds("adjudicator");
  const href = adjudicates
    ? withQuery(study.url(`adjudication/${doubt.case}`), { from: "photo" })
    : withQuery(study.url(`photos/${photo}`), { question: question.key });

  return (
    <li class="case-card reread">
      <a href={href} aria-label={t.on(t.open, labels.photo(photo))}>
        <Thumbnail photo={photo} over={{ width, height, solid: pathOf(sketch), dashed: "" }} />
      </a>
      <div class="case-caption">
        <strong>{localized(question)}</strong>
        <span class="muted">{labels.photo(photo)}</span>
        {final && <span>{t.final(final)}</span>}
        <span>{option ? t.model(optionName(question, option)) : t.drawing}</span>
      </div>
      {adjudicates && <Rulings doubt={doubt} href={href} onRuled={onRuled} />}
    </li>
  );
}

function Rulings({ doubt, href, onRuled }: Props & { href: string }) {
  const path = { study: useStudy().key, case: doubt.case };
  const [comment, setComment] = useState<string>();
  async function rule(ruling: Pick<Schemas["RulingRequest"], "action" | "comment">): Promise<void> {
    const body = { ...ruling, version: doubt.version };
    // After a conflict too, since the list then has the case's present version.
    await ok(api.POST("/api/studies/{study}/cases/{case}/rulings", { params: { path }, body })).finally(
      onRuled,
    );
  }
  const keep = useAction(() => rule({ action: "approve" }));

  return (
    <div class="reread-acts stack tight">
      <div class="row">
        <a class="button small" href={href}>
          {t.open}
        </a>
        <button type="button" class="button small" disabled={keep.busy} onClick={() => keep.run()}>
          {t.keep}
        </button>
        <button type="button" class="button small" onClick={() => setComment(t.defaultComment)}>
          {t.sendBack}
        </button>
      </div>
      <Problem error={keep.error} />
      {comment !== undefined && (
        <Confirm
          title={t.sendBackTitle}
          submit={t.sendBack}
          act={() => rule({ action: "send_back", comment })}
          onClose={() => setComment(undefined)}
        >
          <TextField
            label={t.comment}
            hint={t.commentHint}
            value={comment}
            onChange={setComment}
            maxLength={2000}
            required
          />
        </Confirm>
      )}
    </div>
  );
}
