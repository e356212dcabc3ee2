import { useLayoutEffect, useRef } from "preact/hooks";

/**
 * Actions by key: "b", "Enter", "?", "Ctrl+z", "Ctrl+Shift+z". Ctrl also stands for Command.
 *
 * An action that returns false leaves the key to others.
 */
export type Keys = Record<string, (event: KeyboardEvent) => unknown>;

function matches(target: EventTarget | null, selector: string): boolean {
  return target instanceof Element && target.matches(selector);
}

/** Enter and Space belong to these. */
export function isControl(target: EventTarget | null): boolean {
  return matches(target, "button, a, summary");
}

function nameOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  const name = key.length === 1 ? key.toLowerCase() : key;
  return ctrlKey || metaKey ? `Ctrl+${shiftKey ? "Shift+" : ""}${name}` : name;
}

export function runKey(keys: Keys, event: KeyboardEvent, repeat: boolean): void {
  if (event.defaultPrevented || event.altKey || document.querySelector("dialog[open]")) return;
  if (matches(event.target, "textarea, select, input:not([type=range], [type=checkbox])")) return;
  const name = nameOf(event);
  if (name === "Enter" && isControl(event.target)) return;
  if (name === " " && (isControl(event.target) || matches(event.target, "input"))) return;
  // A key held down must never answer photo after photo.
  if (event.repeat && (!repeat || name === " " || name === "Enter")) return;
  const action = keys[name];
  if (action && action(event) !== false) event.preventDefault();
}

/** Shortcuts for the whole page, except in a text field or a dialog. With `first` they come before the others. */
export function useKeys(keys: Keys, { first = false, repeat = false } = {}): void {
  const latest = useRef(keys);
  latest.current = keys;
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => runKey(latest.current, event, repeat);
    window.addEventListener("keydown", listener, first);
    return () => window.removeEventListener("keydown", listener, first);
  }, [first, repeat]);
}

/** For `onMouseDown` on a group of buttons: a click leaves the focus where it is, so Enter does not repeat the click. */
export function keepFocus(event: MouseEvent): void {
  if (event.target instanceof Element && event.target.closest("button") && !event.target.closest("dialog")) {
    event.preventDefault();
  }
}
