import { signal } from "@preact/signals";

import type { Box, Point } from "../answer";
import { between } from "../boxes/box";
import { distance } from "../geometry";
import type { MaskDrawing } from "../mask/drawing";
import { decode, encode, type Region } from "../mask/region";
import type { Contact, Drag, Tool } from "../stage/tool";
import type { Click, ClickService, Prompt } from "./service";

export type Step = Box | Click;
export type Status = "asking" | "preparing" | "ready" | { obstacle: string };

/** The server takes no more. */
const MOST_CLICKS = 32;
const DOUBLE_CLICK_MS = 500;

/** How many milliseconds to let pass before asking the server again. */
function pause(status: Status, before: Status): number {
  if (status === "preparing") return 400;
  if (status !== "ready") return 5000;
  // A photo shows before its reader has leased the next, so one more request soon has that prepared too.
  return before === "ready" ? 30_000 : 1000;
}

/** The click-to-mask tool. Each answer is an ordinary step of the drawing, which undo takes back. */
export class Clicker implements Tool {
  readonly status = signal<Status>("asking");
  /** Steps that have no answer yet, oldest first. They wait here while the photo is being prepared. */
  readonly waiting = signal<readonly Step[]>([]);
  readonly dragged = signal<Box | undefined>(undefined);
  /** Why the last step came to nothing. */
  readonly fault = signal<string | undefined>(undefined);

  /** Keyed by what each prompt led to, so that undo and redo bring back its clicks. */
  private readonly prompts = new WeakMap<Region, Prompt>();
  private lastClick: { at: Point; time: number } | undefined;
  private working = false;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private watching = false;

  constructor(
    private readonly drawing: MaskDrawing,
    private readonly service: ClickService,
  ) {}

  get prompt(): Prompt {
    return this.prompts.get(this.drawing.region) ?? { clicks: [] };
  }

  /** Keep the photo prepared for as long as the tool is in hand. Nothing is computed for those who never pick it. */
  start(): void {
    this.watching = true;
    void this.ask();
  }

  stop(): void {
    this.watching = false;
    clearTimeout(this.timer);
    this.giveUp();
  }

  giveUp(): void {
    this.waiting.value = [];
  }

  /** A click on the mask takes away and one beside it adds, so a finger needs no second button. */
  adds({ x, y }: Point): boolean {
    const row = this.drawing.region.rows[Math.floor(y)] ?? [];
    return row.filter((edge) => edge <= x).length % 2 === 0;
  }

  cursorAt(): string {
    return "crosshair";
  }

  press(start: Contact): Drag {
    const { width, rows } = this.drawing.region;
    const photo = { width, height: rows.length };
    const move = (to: Point) => {
      // A hand that slips while clicking must not replace the mask with a tiny one.
      this.dragged.value = distance(start, to) > 2 * start.reach ? between(start, to, photo) : undefined;
    };
    const cancel = () => (this.dragged.value = undefined);
    const finish = () => {
      const box = this.dragged.value;
      cancel();
      const onPhoto = start.x >= 0 && start.y >= 0 && start.x < photo.width && start.y < photo.height;
      if (box && box.width > 0 && box.height > 0) this.take(box);
      else if (!box && onPhoto && !this.repeats(start)) {
        this.take({ x: start.x, y: start.y, inside: this.adds(start) });
      }
    };
    return { move, finish, cancel };
  }

  /** The second half of a double click would land on what the first half added, and take it away. */
  private repeats(at: Contact): boolean {
    const last = this.lastClick;
    this.lastClick = { at, time: Date.now() };
    return last !== undefined && Date.now() - last.time < DOUBLE_CLICK_MS && distance(last.at, at) < at.reach;
  }

  private take(step: Step): void {
    this.fault.value = undefined;
    this.waiting.value = "inside" in step ? [...this.waiting.value, step] : [step];
    void this.work();
  }

  private async ask(): Promise<void> {
    const before = this.status.peek();
    const status = await this.service.prepare().then(
      ({ ready, obstacle }): Status => (ready ? "ready" : obstacle ? { obstacle } : "preparing"),
      (error: unknown): Status => ({ obstacle: (error as Error).message }),
    );
    if (!this.watching) return;
    this.status.value = status;
    if (typeof status === "object") this.giveUp();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.ask(), pause(status, before));
    void this.work();
  }

  private async work(): Promise<void> {
    const [step] = this.waiting.value;
    if (!step || this.working || this.status.value !== "ready") return;
    this.working = true;
    const { region } = this.drawing;
    const prompt =
      "inside" in step
        ? { ...this.prompt, clicks: [...this.prompt.clicks, step].slice(-MOST_CLICKS) }
        : { box: step, clicks: [] };
    try {
      const { mask } = await this.service.answer(prompt, encode(region));
      // An answer must never overwrite what was drawn or undone while it was on its way.
      if (this.waiting.value[0] === step && this.drawing.region === region) {
        this.drawing.replace(decode(mask));
        this.prompts.set(this.drawing.region, prompt);
      }
      this.waiting.value = this.waiting.value.filter((other) => other !== step);
    } catch (error) {
      this.fault.value = (error as Error).message;
      this.giveUp();
      // The embedding may be gone, and asking brings it back.
      void this.ask();
    }
    this.working = false;
    void this.work();
  }
}
