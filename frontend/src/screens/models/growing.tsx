import { useState } from "preact/hooks";

import { t } from "../../i18n/models";

const LARGEST_PAGE = 500;

/** For a list that shares its page with others: it starts short, and grows on request. */
export function useGrowing(first: number) {
  const [size, setSize] = useState(first);
  function more({ count }: { count: number }) {
    if (size >= Math.min(count, LARGEST_PAGE)) return null;
    return (
      <div>
        <button type="button" class="button small" onClick={() => setSize(Math.min(size * 2, LARGEST_PAGE))}>
          {t.showMore}
        </button>
      </div>
    );
  }
  return { size, more };
}
