import { signal, type Signal } from "@preact/signals";

import type { Answer } from "../../editor";
import type { Ask, Assignment, Reply } from "./server";

/** Both by question. Pairs, because a question's key may be any word, such as `constructor`. */
export interface Draft {
  answers: [string, Answer][];
  seconds: [string, number][];
}

/** A longer silence is a patient or a phone call, and not time spent on the photo. */
const LONGEST_PAUSE_SECONDS = 60;

/** One assignment while it is being read: the answers so far, the question at hand, and the time each has taken. */
export class Sheet {
  readonly given: Signal<ReadonlyMap<string, Answer>>;
  private readonly at: Signal<number>;
  private readonly visited = new Set<Ask>();
  private readonly seconds: Map<string, number>;
  private since: number | undefined;

  constructor(
    readonly assignment: Assignment,
    draft: Draft | undefined,
    private readonly onChange: (draft: Draft) => void,
    private readonly now: () => number = () => performance.now() / 1000,
  ) {
    this.given = signal(new Map(draft?.answers));
    this.seconds = new Map(draft?.seconds);
    // A restored draft opens where the reader was: on a drawing that may be half done, or else on what is left.
    const drawing = this.open.findLast((ask) => isDrawn(this.given.peek().get(ask.question)));
    const start = drawing ?? this.open.find((ask) => !this.given.peek().has(ask.question)) ?? this.open[0];
    this.at = signal(start ? assignment.asks.indexOf(start) : 0);
  }

  get active(): Ask {
    const ask = this.assignment.asks[this.at.value];
    if (!ask) throw new RangeError("An assignment asks at least one question.");
    return ask;
  }

  get open(): Ask[] {
    return this.assignment.asks.filter(({ closed }) => !closed);
  }

  get isCorrection(): boolean {
    return this.assignment.asks.some(({ revision }) => revision > 0);
  }

  /** What submitting would say: the reader's answer, or else the one that is offered as a start. */
  answerTo(ask: Ask): Answer | undefined {
    const given = ask.closed ? undefined : this.given.value.get(ask.question);
    return given ?? ask.answer ?? ask.earlier ?? ask.proposal?.answer;
  }

  showsProposal(ask: Ask): boolean {
    return ask.proposal !== null && this.answerTo(ask) === ask.proposal.answer;
  }

  /** The next question that stands in the way of submitting. A drawing must be seen before it is accepted. */
  get obstacle(): Ask | undefined {
    return this.fromActive().find((ask) => {
      const answer = this.answerTo(ask);
      const seen = ask === this.active || this.visited.has(ask) || this.given.value.has(ask.question);
      return !answer || (isDrawn(answer) && !seen && ask.revision === 0);
    });
  }

  visit(ask: Ask): void {
    this.clock();
    this.visited.add(this.active);
    this.at.value = this.assignment.asks.indexOf(ask);
  }

  step(by: 1 | -1): void {
    const { asks } = this.assignment;
    this.visit(asks.at((this.at.value + by) % asks.length) ?? this.active);
  }

  set(ask: Ask, answer: Answer | undefined): void {
    if (ask.closed) return;
    this.clock();
    const given = new Map(this.given.value);
    if (answer) given.set(ask.question, answer);
    else given.delete(ask.question);
    this.given.value = given;
    this.onChange({ answers: [...given], seconds: [...this.seconds] });
  }

  /** Answer in one act, and move to the next question. True if that was the last one that the reader had left. */
  choose(asks: Ask[], answer: Answer): boolean {
    const untouched = () => this.fromActive().find((ask) => !this.given.value.has(ask.question));
    const hadAnyLeft = untouched() !== undefined;
    for (const ask of asks) {
      this.visit(ask);
      this.set(ask, answer);
    }
    const next = untouched();
    if (next) this.visit(next);
    return hadAnyLeft && !next;
  }

  /** Count the time since the last call toward the question at hand, and go on counting or stop. */
  clock(running = this.since !== undefined): void {
    const [now, { question }] = [this.now(), this.active];
    const spent = Math.min(now - (this.since ?? now), LONGEST_PAUSE_SECONDS);
    this.seconds.set(question, (this.seconds.get(question) ?? 0) + spent);
    this.since = running ? now : undefined;
  }

  /** The answers that the server does not have yet. */
  replies(): Reply[] {
    this.clock();
    return this.open.flatMap((ask) => {
      const answer = this.answerTo(ask);
      if (!answer || JSON.stringify(answer) === JSON.stringify(ask.answer)) return [];
      const seconds = Math.round((this.seconds.get(ask.question) ?? 0) * 100) / 100;
      return [{ question: ask.question, answer, revision: ask.revision, seconds }];
    });
  }

  private fromActive(): Ask[] {
    const { asks } = this.assignment;
    return [...asks.slice(this.at.value), ...asks.slice(0, this.at.value)].filter(({ closed }) => !closed);
  }
}

function isDrawn(answer: Answer | undefined): boolean {
  return answer !== undefined && ("mask" in answer || "boxes" in answer);
}

/** The assignment as the server will have it once the replies arrive. */
export function answered(assignment: Assignment, replies: Reply[]): Assignment {
  const asks = assignment.asks.map((ask) => {
    const reply = replies.find(({ question }) => question === ask.question);
    return reply ? { ...ask, answer: reply.answer, revision: reply.revision + 1 } : ask;
  });
  return { ...assignment, asks };
}
