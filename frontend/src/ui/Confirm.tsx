import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { useAction } from "../api";
import { Dialog } from "./Dialog";
import { Form } from "./Form";

interface Props {
  title: string;
  submit: string;
  /** The words on the button that backs out, where "Cancel" would mislead. */
  back?: string;
  danger?: boolean;
  wide?: boolean;
  act: () => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

/** A dialog around one act. It closes when the act succeeds, and keeps its fields when that is refused. */
export function Confirm({ title, submit, back, danger, wide, act, onClose, children }: Props) {
  const action = useAction(() => act().then(onClose));
  return (
    <Dialog title={title} wide={wide} onClose={onClose}>
      <Form action={action} submit={submit} back={back} danger={danger} onCancel={onClose}>
        {children}
      </Form>
    </Dialog>
  );
}

interface ButtonProps extends Omit<Props, "submit" | "onClose"> {
  label: string;
  /** What a screen reader calls it, where a list has many of the same label. */
  name?: string;
  /** The button's classes, beside `button`. */
  look?: string;
  /** Without this, the dialog's button repeats the label. */
  submit?: string;
}

/** A button that asks before it acts. */
export function ConfirmButton({ label, name, look = "", submit = label, ...dialog }: ButtonProps) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" class={`button ${look}`} aria-label={name} onClick={() => setAsking(true)}>
        {label}
      </button>
      {asking && <Confirm {...dialog} submit={submit} onClose={() => setAsking(false)} />}
    </>
  );
}
