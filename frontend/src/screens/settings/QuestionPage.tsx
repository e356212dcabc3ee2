import type { ComponentChildren } from "preact";
import { useLocation } from "preact-iso";
import { useState } from "preact/hooks";

import { type Action, api, ok, type Schemas, useAction } from "../../api";
import { formatList, localized } from "../../i18n";
import { base } from "../../i18n/base";
import { t } from "../../i18n/settings";
import { type Question, useStudy, useTitle } from "../../shell";
import { NotFound } from "../../shell/DeadEnds";
import { ActionButton } from "../../ui/ActionButton";
import { ConfirmButton } from "../../ui/Confirm";
import { useWarningOnLeaving } from "../../ui/leaving";
import { PageHeading } from "../../ui/Section";
import { Problem, Spinner } from "../../ui/Status";
import { blankDraft, changesTo, type Draft, draftOf, movesConsensus, questionOf } from "./draft";
import { EffectDialog } from "./EffectDialog";
import {
  ChecksSection,
  KindSection,
  OptionsSection,
  RuleSection,
  ShowingSection,
  WordingSection,
} from "./QuestionSections";

export function NewQuestion() {
  const study = useStudy();
  const { route } = useLocation();
  const [draft, setDraft] = useState(blankDraft);
  useWarningOnLeaving(draft.key !== "");
  const add = useAction(async () => {
    const params = { path: { study: study.key } };
    await ok(api.POST("/api/studies/{study}/questions", { params, body: questionOf(draft) }));
    study.reloadQuestions();
    route(study.url("settings"));
  });
  return (
    <div class="page narrow">
      <PageHeading title={t.newQuestion} above={{ title: t.title, href: study.url("settings") }} />
      <QuestionForm draft={draft} onChange={setDraft} stored={false} action={add} submit={t.create} />
    </div>
  );
}

export function QuestionPage({ question: key }: { question: string }) {
  const study = useStudy();
  const question = study.questions.find((one) => one.key === key);
  return question ? <Revision first={question} /> : <NotFound home={study.url("settings")} />;
}

function Revision({ first }: { first: Question }) {
  const study = useStudy();
  const [stored, setStored] = useState(first);
  const [saved, setSaved] = useState(false);
  const [draft, setDraft] = useState(() => draftOf(first));
  const [discards, setDiscards] = useState(0);
  const [effect, setEffect] = useState<Schemas["Effect"]>();
  const changes = changesTo(stored, draft);
  const unsaved = Object.keys(changes).length > 0;
  const params = { path: { study: study.key, question: stored.key } };
  useTitle(localized(stored));
  useWarningOnLeaving(unsaved);

  async function patch(body: Partial<Question>): Promise<Question> {
    const revised = (await ok(
      api.PATCH("/api/studies/{study}/questions/{question}", { params, body }),
    )) as Question;
    setStored(revised);
    setSaved(true);
    study.reloadQuestions();
    return revised;
  }
  const apply = async () => setDraft(draftOf(await patch(changes)));
  const save = useAction(async () => {
    if (!movesConsensus(changes)) return apply();
    const body = { ...stored, ...changes };
    setEffect(await ok(api.POST("/api/studies/{study}/questions/{question}/effect", { params, body })));
  });
  async function retire(retired: boolean) {
    await patch({ retired });
    setDraft((now) => ({ ...now, retired }));
  }
  function discard() {
    setDraft(draftOf(stored));
    setDiscards(discards + 1);
  }

  return (
    <div class="page narrow">
      <PageHeading
        title={localized(stored)}
        above={{ title: t.title, href: study.url("settings") }}
        actions={<Retirement question={stored} retire={retire} />}
      >
        <span class="badge">{t.kinds[stored.kind]}</span>
      </PageHeading>
      {stored.retired && <p class="notice warning">{t.isRetired}</p>}
      <QuestionForm
        key={discards}
        draft={draft}
        onChange={setDraft}
        stored
        action={save}
        submit={base.save}
        idle={!unsaved}
      >
        <span role="status">{unsaved ? t.unsaved : saved && t.saved}</span>
        {unsaved && (
          <button type="button" class="button" onClick={discard}>
            {t.discard}
          </button>
        )}
      </QuestionForm>
      {effect && <EffectDialog effect={effect} apply={apply} onClose={() => setEffect(undefined)} />}
    </div>
  );
}

function Retirement({
  question,
  retire,
}: {
  question: Question;
  retire: (retired: boolean) => Promise<void>;
}) {
  const inner = useStudy().questions.filter((one) => one.within === question.key && !one.retired);

  const restore = useAction(() => retire(false));
  return question.retired ? (
    <>
      <Problem error={restore.error} />
      <ActionButton action={restore} label={t.restoreQuestion} />
    </>
  ) : (
    <ConfirmButton
      label={t.retireQuestion}
      title={t.retireAsk(localized(question))}
      submit={t.retire}
      danger
      act={() => retire(true)}
    >
      <p>{t.retireWhy}</p>
      {inner.length > 0 && <p class="notice warning">{t.retireBounds(formatList(inner.map(localized)))}</p>}
    </ConfirmButton>
  );
}

interface FormProps {
  draft: Draft;
  onChange: (draft: Draft) => void;
  stored: boolean;
  action: Action<[]>;
  submit: string;
  /** There is nothing to save. */
  idle?: boolean;
  children?: ComponentChildren;
}

function QuestionForm({ draft, onChange, stored, action, submit, idle, children }: FormProps) {
  const part = { draft, set: (changes: Partial<Draft>) => onChange({ ...draft, ...changes }) };
  return (
    <form
      class="stack settings-form"
      onSubmit={(event) => {
        event.preventDefault();
        if (!idle) action.run();
      }}
    >
      {!stored && <KindSection {...part} />}
      <WordingSection {...part} stored={stored} />
      {draft.kind === "choice" && <OptionsSection {...part} />}
      <RuleSection {...part} />
      <ShowingSection {...part} />
      <ChecksSection {...part} />
      <div class="stack tight settings-bar">
        <Problem error={action.error} />
        <div class="row end">
          {children}
          <button class="button primary" aria-disabled={!!idle || action.busy}>
            {action.busy && <Spinner />}
            {submit}
          </button>
        </div>
      </div>
    </form>
  );
}
