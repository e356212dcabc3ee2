import { type Signal, signal } from "@preact/signals";

/** A setting that this device remembers. */
export function preference<Value>(name: string, initial: Value): Signal<Value> {
  const key = `glossa.${name}`;
  const stored = localStorage.getItem(key);
  const setting = signal(stored === null ? initial : (JSON.parse(stored) as Value));
  setting.subscribe((value) => {
    if (value === initial) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  });
  return setting;
}
