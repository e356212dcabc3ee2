import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

import { Icon } from "./Icon";
import "./menu.css";

interface Props {
  label: ComponentChildren;
  /** For a label that may be only an icon. */
  name?: string;
  /** Line the panel up with the button's end. */
  end?: boolean;
  class?: string;
  children: ComponentChildren;
}

/** A button that shows a list of links and buttons. Escape, a link, or going elsewhere closes it. */
export function Menu({ label, name, end, class: extra = "", children }: Props) {
  const [open, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!open) return undefined;
    const closing = new AbortController();
    const options = { signal: closing.signal, capture: true };
    const leave = ({ target, type }: Event) => {
      if (!(target instanceof Element)) return;
      if (!root.current?.contains(target) || (type === "click" && target.closest("a"))) setOpen(false);
    };
    const escape = (event: KeyboardEvent) => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      setOpen(false);
      root.current?.querySelector("button")?.focus();
    };
    for (const type of ["click", "pointerdown", "focusin"]) document.addEventListener(type, leave, options);
    document.addEventListener("keydown", escape, options);
    return () => closing.abort();
  }, [open]);
  return (
    <div ref={root} class={`menu ${extra}`}>
      <button
        type="button"
        class="button quiet"
        aria-label={name}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {label}
        <span class="menu-chevron">
          <Icon path="M7 10l5 5 5-5" />
        </span>
      </button>
      <div class={end ? "menu-panel end" : "menu-panel"} hidden={!open}>
        {children}
      </div>
    </div>
  );
}
