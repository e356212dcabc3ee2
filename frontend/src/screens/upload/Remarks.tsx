import { useGrowing } from "../../ui/growing";

/** Sentences of one kind, of which there may be thousands. */
export function Remarks({ title, tone, lines }: { title: string; tone: string; lines: readonly string[] }) {
  const { size, more } = useGrowing(5);
  if (lines.length === 0) return null;
  return (
    <div class={`notice ${tone} upload-remarks`}>
      <strong>{title}</strong>
      <ul>
        {lines.slice(0, size).map((line, index) => (
          <li key={index}>{line}</li>
        ))}
      </ul>
      {more(lines.length)}
    </div>
  );
}
