import { keyOf } from "../../ui/keyOf";

export interface Named {
  key: string;
  en?: string;
  zh?: string;
}

function suggestedKey({ en = "", zh = "" }: Named): string {
  return keyOf(en) || keyOf(zh);
}

/** For something not yet saved: its key follows its name, until the user types a key of their own. */
export function renamed<Thing extends Named>(thing: Thing, changes: Partial<Named>): Thing {
  const next = { ...thing, ...changes };
  const follows = changes.key === undefined && thing.key === suggestedKey(thing);
  return follows ? { ...next, key: suggestedKey(next) } : next;
}
