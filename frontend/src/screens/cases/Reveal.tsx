import { useState } from "preact/hooks";

import { api, ok } from "../../api";
import { localized } from "../../i18n";
import { t } from "../../i18n/labels";
import { type Question, useStudy } from "../../shell";
import { ConfirmButton } from "../../ui/Confirm";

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
}: Props & { hidden: number; scope: "disputed" | "decided" }) {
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
