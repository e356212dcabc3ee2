import { batch, signal } from "@preact/signals";

import { ApiError } from "../../api";
import { isPassing, type Letter, Outbox } from "./outbox";
import {
  type Act,
  type Assignment,
  type Idle,
  MOST_LEFT,
  type Question,
  type Queue,
  type Server,
  type Workload,
} from "./server";
import { answered, Sheet } from "./sheet";
import type { Shelf } from "./shelf";

/** Photos that one reader holds are closed to the others, so only a reader who is racing ahead holds more. */
const HELD = { usually: 2, racing: 4 };
const RACING_MS = 2500;
const PHOTOS_TO_GO_BACK = 20;
/** In between, the desk counts by itself: the server would have to go through the whole study. */
const RECOUNT_MS = 5 * 60_000;

/**
 * A reader's sitting: the photo at hand, those to come and those just read.
 *
 * Nothing that the reader does waits for the server. All requests go out one at a time from `sync`,
 * so each reply knows of every letter sent before it.
 */
export class Desk {
  readonly outbox: Outbox;
  readonly questions = signal<ReadonlyMap<string, Question>>(new Map());
  readonly sheet = signal<Sheet | undefined>(undefined);
  readonly upcoming = signal<Assignment[]>([]);
  /** The latest first. */
  readonly past = signal<Assignment[]>([]);
  readonly idle = signal<Idle | undefined>(undefined);
  readonly workload = signal<Workload | undefined>(undefined);
  /** Why the last attempt to reach the server failed. */
  readonly trouble = signal<ApiError | undefined>(undefined);
  /** When the leases were last renewed, which every answer does. */
  leasedAt = Date.now();

  /** Assignments to fetch and put before the queue's: drafts, and corrections asked for by id. */
  private readonly recalled: string[];
  private remembers = false;
  /** The questions that a sitting starts with are as old as the page. */
  private questionsAreFresh = false;
  private closed = false;
  private stale = true;
  private countedAt = -Infinity;
  private syncing: Promise<void> | undefined;
  private held = HELD.usually;
  private lastFinished = -Infinity;

  constructor(
    private readonly server: Server,
    readonly shelf: Shelf,
    questions: readonly Question[],
  ) {
    this.learn(questions);
    this.outbox = new Outbox(shelf, server);
    this.recalled = Object.keys(shelf.drafts);
  }

  /** Renew the leases, and look for work if there is none. */
  refresh(): Promise<void> {
    this.stale = true;
    return this.sync();
  }

  /** Letters that are waiting still go out, but lease nothing. */
  close(): void {
    this.closed = true;
  }

  submit(): void {
    const sheet = this.sheet.value;
    if (!sheet || sheet.obstacle) return;
    const replies = sheet.replies();
    this.finish(answered(sheet.assignment, replies), replies.length > 0 ? { replies } : undefined);
  }

  /** Pass over a photo. For one that is answered already, this only drops the changes. */
  skip(): void {
    const sheet = this.sheet.value;
    if (sheet) this.finish(sheet.assignment, sheet.isCorrection ? undefined : { skip: true });
  }

  note(text: string): void {
    const sheet = this.sheet.value;
    if (!sheet) return;
    this.outbox.post(sheet.assignment.id, { note: text });
    void this.sync();
  }

  /** The photo before the one at hand, in the order in which they were read. */
  get previous(): Assignment | undefined {
    const past = this.past.value;
    return past[past.findIndex(({ id }) => id === this.sheet.value?.assignment.id) + 1];
  }

  back(): void {
    if (this.previous) this.bringForward(this.previous);
  }

  recall(assignment: string): void {
    this.recalled.push(assignment);
    void this.sync();
  }

  /** Turn refused answers back into a draft, over whatever the server has now. */
  reconsider({ assignment }: Letter): void {
    const letters = this.outbox.refused.filter((letter) => letter.assignment === assignment);
    const replies = letters.flatMap(({ act }) => ("replies" in act ? act.replies : []));
    this.shelf.keepDraft(assignment, {
      answers: replies.map(({ question, answer }) => [question, answer]),
      seconds: replies.map(({ question, seconds }) => [question, seconds]),
    });
    for (const letter of letters) if ("replies" in letter.act) this.outbox.remove(letter);
    this.recall(assignment);
  }

  discard(letter: Letter): void {
    this.outbox.remove(letter);
    this.past.value = this.past.value.filter(({ id }) => id !== letter.assignment);
    this.countedAt = -Infinity;
    void this.refresh();
  }

  async unskip(): Promise<void> {
    await this.server.unskip();
    await this.refresh();
  }

  private finish(assignment: Assignment, act: Act | undefined): void {
    const now = performance.now();
    this.held = now - this.lastFinished < RACING_MS ? HELD.racing : HELD.usually;
    this.lastFinished = now;
    batch(() => {
      // The letter is on the shelf before the draft leaves it.
      if (act) this.outbox.post(assignment.id, act);
      this.shelf.dropDraft(assignment.id);
      if (act) this.count(act);
      const past = this.past.value;
      this.past.value = this.isPast(assignment)
        ? past.map((other) => (other.id === assignment.id ? assignment : other))
        : [assignment, ...past].slice(0, PHOTOS_TO_GO_BACK);
      this.advance();
    });
    void (this.sheet.value ? this.sync() : this.refresh());
  }

  private count(act: Act): void {
    const work = this.workload.value;
    if (!work || "note" in act) return;
    if ("replies" in act && act.replies.some(({ revision }) => revision > 0)) return;
    const done = "replies" in act ? 1 : 0;
    const left = work.left < MOST_LEFT ? Math.max(work.left - 1, 0) : work.left;
    this.workload.value = { ...work, today: work.today + done, total: work.total + done, left };
  }

  private isPast(assignment: Assignment): boolean {
    return this.past.value.some(({ id }) => id === assignment.id);
  }

  private hasDraft({ id }: Assignment): boolean {
    return id in this.shelf.drafts;
  }

  private advance(): void {
    const [next, ...rest] = this.upcoming.value;
    this.upcoming.value = rest;
    this.show(next);
  }

  private show(assignment: Assignment | undefined): void {
    if (assignment) this.idle.value = undefined;
    this.sheet.value =
      assignment &&
      new Sheet(assignment, this.shelf.drafts[assignment.id], (draft) => {
        if (draft.answers.length > 0) this.shelf.keepDraft(assignment.id, draft);
        else this.shelf.dropDraft(assignment.id);
      });
  }

  private bringForward(assignment: Assignment): void {
    const present = this.sheet.value?.assignment;
    const waits = present && (!this.isPast(present) || this.hasDraft(present)) ? [present] : [];
    batch(() => {
      this.upcoming.value = [...waits, ...this.upcoming.value].filter(({ id }) => id !== assignment.id);
      this.show(assignment);
    });
  }

  private sync(): Promise<void> {
    return (this.syncing ??= this.work());
  }

  private async work(): Promise<void> {
    try {
      while (await this.doNext()) this.trouble.value = undefined;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.trouble.value = error;
      this.stale = true;
    } finally {
      this.syncing = undefined;
    }
  }

  /** Make the most urgent request. False when there is none to make. */
  private async doNext(): Promise<boolean> {
    const [letter] = this.outbox.waiting;
    const [recalled] = this.recalled;
    if (letter) {
      await this.deliver(letter);
    } else if (this.closed) {
      return false;
    } else if (recalled !== undefined) {
      await this.fetchRecalled(recalled);
      this.recalled.shift();
    } else if (this.stale) {
      this.stale = false;
      await this.receive(await this.server.lease(this.held));
    } else if (!this.questionsAreFresh && this.sheet.value) {
      await this.fetchQuestions();
    } else if (!this.remembers) {
      const { results } = await this.server.history({ page: 1, page_size: 1, counted: false });
      this.past.value = [...this.past.value, ...results.filter((last) => !this.isPast(last))];
      this.remembers = true;
    } else if (Date.now() - this.countedAt > RECOUNT_MS) {
      await this.recount();
    } else {
      return false;
    }
    return true;
  }

  private async deliver(letter: Letter): Promise<void> {
    const leases = !this.closed && this.recalled.length === 0;
    this.stale = false;
    const queue = await this.outbox.deliver(letter, leases ? this.held : 0);
    if (queue && leases) await this.receive(queue);
    else this.stale = true;
  }

  private async recount(): Promise<void> {
    const workload = await this.server.workload();
    this.countedAt = Date.now();
    batch(() => {
      this.workload.value = workload;
      for (const { act } of this.outbox.waiting) this.count(act);
    });
  }

  private learn(questions: readonly Question[]): void {
    this.questions.value = new Map(questions.map((question) => [question.key, question]));
  }

  private async fetchQuestions(): Promise<void> {
    this.learn(await this.server.questions());
    this.questionsAreFresh = true;
  }

  /** The lead may add a question while a reader is sitting. */
  private async learnQuestionsOf(assignments: Assignment[]): Promise<void> {
    const known = this.questions.value;
    if (assignments.some(({ asks }) => asks.some(({ question }) => !known.has(question))))
      await this.fetchQuestions();
  }

  private async fetchRecalled(id: string): Promise<void> {
    try {
      const assignment = await this.server.assignment(id);
      await this.learnQuestionsOf([assignment]);
      if (assignment.asks.length > 0) this.bringForward(assignment);
      else this.shelf.dropDraft(id);
    } catch (error) {
      if (!(error instanceof ApiError) || isPassing(error)) throw error;
      // The photo is erased or its patient has withdrawn, and no trace of it may stay on the device.
      if (error.status === 404) this.shelf.dropDraft(id);
    }
  }

  private async receive({ assignments, idle }: Queue): Promise<void> {
    this.leasedAt = Date.now();
    await this.learnQuestionsOf(assignments);
    if ((idle ?? undefined) !== this.idle.value) this.countedAt = -Infinity;

    const present = this.sheet.value;
    const drafts = this.upcoming.value.filter((assignment) => this.hasDraft(assignment));
    const placed = new Set([present?.assignment.id, ...drafts.map(({ id }) => id)]);
    const offered = assignments.filter(({ id, asks }) => asks.length > 0 && !this.outbox.settles(id));
    batch(() => {
      this.upcoming.value = [...drafts, ...offered.filter(({ id }) => !placed.has(id))];
      this.idle.value = idle ?? undefined;
      // The photo at hand stays even when its lease is gone: a late answer is kept.
      const renewed = offered.find(({ id }) => id === present?.assignment.id);
      if (!present) this.advance();
      else if (renewed && JSON.stringify(renewed) !== JSON.stringify(present.assignment)) this.show(renewed);
    });
  }
}
