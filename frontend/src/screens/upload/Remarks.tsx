import { useState } from "preact/hooks";

import { t } from "../../i18n/upload";

const AT_FIRST = 5;

/** Sentences of one kind, of which there may be thousands. */
export function Remarks({ title, tone, lines }: { title: string; tone: string; lines: readonly string[] }) {
  const [most, setMost] = useState(AT_FIRST);
  if (lines.length === 0) return null;
  return (
    <div class={`notice ${tone} upload-remarks`}>
      <strong>{title}</strong>
      <ul>
        {lines.slice(0, most).map((line, index) => (
          <li key={index}>{line}</li>
        ))}
      </ul>
      {lines.length > most && (
        <button type="button" class="button small" onClick={() => setMost(most * 10)}>
          {t.showMore(lines.length - most)}
        </button>
      )}
    </div>
  );
}
