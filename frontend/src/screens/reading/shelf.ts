import { signal } from "@preact/signals";

import type { Letter } from "./outbox";
import type { Draft } from "./sheet";

interface Contents {
  /** By assignment, oldest first. */
  drafts: Record<string, Draft>;
  outbox: Letter[];
}

/** One reader's unsent work in one study, kept on this device under their id. */
export class Shelf {
  /** What the browser had no room for. It lasts only as long as the page. */
  readonly overflow = signal<Partial<Contents>>({});

  constructor(
    private readonly name: string,
    private readonly storage: Pick<Storage, "getItem" | "setItem" | "removeItem">,
  ) {}

  get drafts(): Contents["drafts"] {
    return this.read("drafts") ?? {};
  }

  get outbox(): Letter[] {
    return this.read("outbox") ?? [];
  }

  set outbox(letters: Letter[]) {
    this.write("outbox", letters);
  }

  keepDraft(assignment: string, draft: Draft): void {
    this.write("drafts", { ...this.drafts, [assignment]: draft });
  }

  dropDraft(assignment: string): void {
    this.write("drafts", Object.fromEntries(Object.entries(this.drafts).filter(([id]) => id !== assignment)));
  }

  // Nothing is cached, so that a tab which takes over finds what the other one left.
  private read<Part extends keyof Contents>(part: Part): Contents[Part] | null {
    const stored = this.storage.getItem(`${this.name}/${part}`) ?? "null";
    return this.overflow.peek()[part] ?? (JSON.parse(stored) as Contents[Part] | null);
  }

  private write<Part extends keyof Contents>(part: Part, value: Contents[Part]): void {
    const key = `${this.name}/${part}`;
    try {
      if (Object.keys(value).length === 0) this.storage.removeItem(key);
      else this.storage.setItem(key, JSON.stringify(value));
      if (this.overflow.peek()[part]) this.overflow.value = { ...this.overflow.peek(), [part]: undefined };
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      this.overflow.value = { ...this.overflow.peek(), [part]: value };
    }
  }
}
