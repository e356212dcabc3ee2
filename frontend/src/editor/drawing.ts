import { signal } from "@preact/signals";

import type { Answer, Size } from "./answer";

const UNDO_STEPS = 200;

/** An answer in the making, with undo and redo. No state at all means that the question is not answered. */
export abstract class Drawing<State> {
  private readonly history = signal<{ states: (State | undefined)[]; at: number }>({ states: [], at: -1 });
  readonly beganBlank = signal(true);
  /** What the drag in progress would leave. */
  protected readonly preview = signal<State | undefined>(undefined);
  private answer: Answer | undefined;

  constructor(
    protected readonly photo: Size,
    private readonly onChange: (answer: Answer | undefined) => void,
  ) {}

  protected abstract read(answer: Answer): State | undefined;
  protected abstract write(state: State): Answer;

  get state(): State | undefined {
    const { states, at } = this.history.value;
    return this.preview.value ?? states[at];
  }

  get canUndo(): boolean {
    return this.history.value.at > 0;
  }

  get canRedo(): boolean {
    const { states, at } = this.history.value;
    return at < states.length - 1;
  }

  /** Follow the owner's value. One that did not come from here is a step that can be undone. */
  adopt(answer: Answer | undefined): void {
    const started = this.history.peek().at >= 0;
    if (started && (answer === this.answer || JSON.stringify(answer) === JSON.stringify(this.answer))) return;
    this.answer = answer;
    const state = answer && this.read(answer);
    if (!started) this.beganBlank.value = state === undefined;
    this.push(state);
  }

  undo(): void {
    if (this.canUndo) this.travel(-1);
  }

  redo(): void {
    if (this.canRedo) this.travel(1);
  }

  protected commit(state: State): void {
    this.preview.value = undefined;
    if (JSON.stringify(this.write(state)) === JSON.stringify(this.answer)) return;
    this.push(state);
    this.announce();
  }

  private push(state: State | undefined): void {
    const { states, at } = this.history.peek();
    const kept = [...states.slice(0, at + 1).slice(-UNDO_STEPS), state];
    this.history.value = { states: kept, at: kept.length - 1 };
  }

  private travel(steps: number): void {
    if (this.preview.value) return;
    const { states, at } = this.history.value;
    this.history.value = { states, at: at + steps };
    this.announce();
  }

  private announce(): void {
    this.answer = this.state && this.write(this.state);
    this.onChange(this.answer);
  }
}
