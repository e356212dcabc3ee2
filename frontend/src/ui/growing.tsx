import { useState } from "preact/hooks";

import { t } from "../i18n/controls";

const GROWTH = 4;

/** For a list that starts short and grows on request, up to `most` rows. `more` gives the button for that. */
export function useGrowing(first: number, most = Infinity) {
  const [size, setSize] = useState(first);
  function more(count: number) {
    if (size >= Math.min(count, most)) return null;
    return (
      <div>
        <button type="button" class="button small" onClick={() => setSize(Math.min(size * GROWTH, most))}>
          {t.showMore(count - size)}
        </button>
      </div>
    );
  }
  return { size, more };
}
