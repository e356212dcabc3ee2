import { useState } from "preact/hooks";

import { api, type Loaded, ok, useLoad } from "../../api";
import { localized } from "../../i18n";
import { t } from "../../i18n/labels";
import { type Question, useStudy } from "../../shell";
import { ConfirmButton } from "../../ui/Confirm";
import { Problem } from "../../ui/Status";

type Scope = "disputed" | "decided";

interface Props {
  question: Question;
  onRevealed: () => void;
}

/** Why one case shows nothing, and the way to see it. */
export function HiddenCase({ question, id, onRevealed }: Props & { id: number }) {
  const study = useStudy().key;
  async function reveal(): Promise<void> {
    await ok(api.POST("/api/studies/{study}/cases/{case}/reveal", { params: { path: { study, case: id } } }));
    onRevealed();
  }
  return (
    <div class="stack tight">
      <p class="muted">{t.whyHidden}</p>
      <div>
        <RevealButton question={question} scope="case" reveal={reveal} />
      </div>
    </div>
  );
}

/** How many of a question's cases a screen leaves out, and the way to see those that are decided or disputed. */
export function HiddenCases({
  question,
  hidden,
  scope,
  onRevealed,
}: Props & { hidden: number; scope: Scope }) {
  const study = useStudy().key;
  const [revealed, setRevealed] = useState<number>();
  async function reveal(): Promise<void> {
    const { cases } = await ok(
      api.POST("/api/studies/{study}/questions/{question}/reveal", {
        params: { path: { study, question: question.key } },
        body: { scope },
      }),
    );
    setRevealed(cases);
    onRevealed();
  }
  if (hidden === 0) return null;
  return (
    <div class="notice case-hidden">
      <p>
        {t.hiddenPhotos(localized(question), hidden)}{" "}
        <strong role="status">{revealed !== undefined && t.revealed(revealed)}</strong>
      </p>
      <RevealButton question={question} scope={scope} reveal={reveal} />
    </div>
  );
}

/** The questions of which some cases are hidden from this person, each with their number. */
export function useHidden(): Loaded<(readonly [Question, number])[]> {
  const study = useStudy();
  const progress = useLoad(async () => {
    if (study.blind_as.length === 0) return [];
    return ok(api.GET("/api/studies/{study}/progress", { params: { path: { study: study.key } } }));
  }, []);
  const counts = new Map(progress.data?.map(({ question, hidden }) => [question, hidden]));
  const all = study.questions.map((question) => [question, counts.get(question.key) ?? 0] as const);
  return { ...progress, data: all.filter(([, count]) => count > 0) };
}

interface AllProps {
  hidden: ReturnType<typeof useHidden>;
  scope: Scope;
  onRevealed: () => void;
}

/** What a list of every question's cases leaves out. */
export function AllHiddenCases({ hidden: { data = [], error, reload }, scope, onRevealed }: AllProps) {
  if (data.length === 0 && !error) return null;
  function revealed(): void {
    onRevealed();
    reload();
  }
  return (
    <div class="stack tight">
      <Problem error={error} onRetry={reload} />
      {data.map(([question, count]) => (
        <HiddenCases
          key={question.key}
          question={question}
          hidden={count}
          scope={scope}
          onRevealed={revealed}
        />
      ))}
    </div>
  );
}

interface ButtonProps {
  question: Question;
  scope: keyof typeof t.reveal;
  reveal: () => Promise<void>;
}

function RevealButton({ question, scope, reveal }: ButtonProps) {
  return (
    <ConfirmButton
      label={t.reveal[scope]}
      look="small"
      title={t.revealTitle(localized(question))}
      submit={t.revealConfirm}
      act={reveal}
    >
      <p>{t.revealGain[scope]}</p>
      <p class="notice warning">{t.revealCost}</p>
    </ConfirmButton>
  );
}
