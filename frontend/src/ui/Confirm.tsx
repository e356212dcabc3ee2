import type { ComponentChildren } from "preact";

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
