import type { ComponentChildren } from "preact";

/** A name and its value, under a thumbnail. */
export function CaptionLine({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <span class="row spread">
      <span class="muted">{name}</span>
      {children}
    </span>
  );
}
