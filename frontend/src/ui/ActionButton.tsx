import type { Action } from "../api";
import { Spinner } from "./Status";

interface Props {
  action: Action<[]>;
  label: string;
  /** The button's classes, beside `button`. */
  look?: string;
}

/** A button that shows a spinner while its action is under way. */
export function ActionButton({ action, label, look = "" }: Props) {
  return (
    <button type="button" class={`button ${look}`} aria-disabled={action.busy} onClick={() => action.run()}>
      {action.busy && <Spinner />}
      {label}
    </button>
  );
}
