import { signal, type Signal } from "@preact/signals";

import { ApiError } from "../../api";
import type { Act, Queue, Server } from "./server";
import type { Shelf } from "./shelf";

export interface Letter {
  id: number;
  assignment: string;
  act: Act;
  /** Why the server will not take it. It then waits for the reader to decide. */
  refusal?: string;
}

/** No connection, no sign-in, or a server in trouble: the same request may well succeed later. */
export function isPassing({ status }: ApiError): boolean {
  return [0, 401, 408, 429].includes(status) || status >= 500;
}

/** Answers, skips and notes on their way to the server, in order. Each stays on the shelf until it has arrived. */
export class Outbox {
  readonly letters: Signal<Letter[]>;

  constructor(
    private readonly shelf: Shelf,
    private readonly server: Pick<Server, "send">,
  ) {
    this.letters = signal(shelf.outbox);
  }

  get waiting(): Letter[] {
    return this.letters.value.filter(({ refusal }) => refusal === undefined);
  }

  get refused(): Letter[] {
    return this.letters.value.filter(({ refusal }) => refusal !== undefined);
  }

  /** The reader is done with this assignment, though the server does not know yet. */
  settles(assignment: string): boolean {
    return this.letters.value.some((letter) => letter.assignment === assignment && !("note" in letter.act));
  }

  post(assignment: string, act: Act): void {
    this.change((letters) => [...letters, { id: Math.random(), assignment, act }]);
  }

  remove({ id }: Letter): void {
    this.change((letters) => letters.filter((letter) => letter.id !== id));
  }

  /** Send one letter. A passing fault is thrown, and leaves the letter as it is. */
  async deliver(letter: Letter, count: number): Promise<Queue | undefined> {
    try {
      const queue = await this.server.send(letter.assignment, letter.act, count);
      this.remove(letter);
      return queue;
    } catch (error) {
      if (!(error instanceof ApiError) || isPassing(error)) throw error;
      const refused = { ...letter, refusal: error.message };
      // A skip holds no work, so nothing is lost with it.
      if ("skip" in letter.act) this.remove(letter);
      else this.change((letters) => letters.map((other) => (other.id === letter.id ? refused : other)));
      return undefined;
    }
  }

  private change(edit: (letters: Letter[]) => Letter[]): void {
    this.letters.value = this.shelf.outbox = edit(this.shelf.outbox);
  }
}
