import { useState } from "preact/hooks";

import type { Answer } from "../../editor";
import { useStudy } from "../../shell";

/** The adjudicator's own drawing, which has no answer until the first stroke. */
export interface Draft {
  answer?: Answer;
}

/** One person's draft for a case. It lasts as long as the tab: through a reload, a detour, or signing in again. */
export function useDraft(id: number): [Draft | undefined, (draft: Draft | undefined) => void] {
  const key = `glossa.ruling.${useStudy().user.id}.${id}`;
  const [draft, setDraft] = useState(() => {
    const stored = sessionStorage.getItem(key);
    return stored === null ? undefined : (JSON.parse(stored) as Draft);
  });
  function keep(next: Draft | undefined): void {
    setDraft(next);
    if (next) sessionStorage.setItem(key, JSON.stringify(next));
    else sessionStorage.removeItem(key);
  }
  return [draft, keep];
}
