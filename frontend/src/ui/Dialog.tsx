import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

import { base } from "../i18n/base";
import { Icon } from "./Icon";

interface Props {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children: ComponentChildren;
}

/** A modal dialog, open while it is rendered. The browser traps focus, and returns it on closing. */
export function Dialog({ title, onClose, wide, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const latestOnClose = useRef(onClose);
  latestOnClose.current = onClose;
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    const closed = () => latestOnClose.current();
    dialog?.addEventListener("close", closed);
    return () => {
      // The owner has moved on, perhaps to another dialog, which this event must not close.
      dialog?.removeEventListener("close", closed);
      dialog?.close();
    };
  }, []);
  return (
    <dialog ref={element} class={wide ? "dialog wide" : "dialog"} aria-labelledby={titleId}>
      <h2 id={titleId}>{title}</h2>
      {children}
      {/* Last, so that focus starts on the dialog's own first control. */}
      <button
        type="button"
        class="button quiet square dialog-close"
        aria-label={base.close}
        onClick={onClose}
      >
        <Icon path="M6 6l12 12M18 6L6 18" />
      </button>
    </dialog>
  );
}
