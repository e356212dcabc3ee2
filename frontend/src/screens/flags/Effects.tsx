import { t } from "../../i18n/flags";

/** What a correction would do to splits, consent and models, as the server words it. */
export function Effects({ lines }: { lines: readonly string[] }) {
  return (
    <div class={`notice flags-effects ${lines.length > 0 ? "warning" : ""}`} role="status">
      <strong>{t.effects}</strong>
      <ul>
        {(lines.length > 0 ? lines : [t.noEffects]).map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </div>
  );
}
