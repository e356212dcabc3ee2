import { api, ok, type Schemas, useAction } from "../../api";
import { formatPercent } from "../../i18n";
import { t } from "../../i18n/photos";
import { type Question, useStudy } from "../../shell";
import { withQuery } from "../../ui/filters";
import { Check } from "../../ui/Form";
import { Problem } from "../../ui/Status";
import { type CaseFile, CaseRecord } from "../cases/CaseRecord";
import { HiddenCase } from "../cases/Reveal";
import { answerText } from "../cases/wording";

interface Props {
  question: Question;
  file: CaseFile;
  onChange: () => void;
}

/** One question on a photo's page: its record, and what the viewer's roles can do about it. */
export function CaseDetails({ question, file, onChange }: Props) {
  const study = useStudy();
  const { id, hidden, status, sampled } = file.case;
  if (hidden) return <HiddenCase question={question} id={id} onRevealed={onChange} />;
  const { proposal } = file;
  return (
    <>
      <CaseRecord question={question} file={file} />
      {proposal && (
        <p class="hint">
          {[
            t.proposal,
            answerText(question, proposal.answer),
            proposal.confidence !== null && t.confidence(formatPercent(proposal.confidence)),
          ]
            .filter(Boolean)
            .join(" · ")}
        </p>
      )}
      {sampled && <p class="hint">{t.sampled}</p>}
      {study.holds("adjudicator") && (
        <div>
          <a class="button small" href={withQuery(study.url(`adjudication/${id}`), { from: "photo" })}>
            {status === "final" ? t.changeRuling : t.adjudicate}
          </a>
        </div>
      )}
      {study.holds("lead") && status === "final" && <Marks marked={file.case} onChange={onChange} />}
    </>
  );
}

function Marks({ marked, onChange }: { marked: Schemas["Case"]; onChange: () => void }) {
  const study = useStudy().key;
  const mark = useAction(async (body: Schemas["MarksRequest"]) => {
    await ok(
      api.PUT("/api/studies/{study}/cases/{case}/marks", {
        params: { path: { study, case: marked.id } },
        body,
      }),
    );
    onChange();
  });
  return (
    <fieldset class="form-group" aria-busy={mark.busy}>
      <legend>{t.marks}</legend>
      <Check
        label={t.example}
        hint={t.exampleHint}
        value={marked.example}
        disabled={marked.reference}
        onChange={(example) => mark.run({ example, reference: false })}
      />
      <Check
        label={t.reference}
        hint={t.referenceHint}
        value={marked.reference}
        disabled={marked.example}
        onChange={(reference) => mark.run({ example: false, reference })}
      />
      <Problem error={mark.error} />
    </fieldset>
  );
}
