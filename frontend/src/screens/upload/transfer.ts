import { signal } from "@preact/signals";

import { ApiError, type Schemas } from "../../api";
import { t } from "../../i18n/upload";
import { inBatches, isReadable, isZip, type Picked, totalBytes } from "./files";

export type Result = Schemas["ImportResult"];

export type Send = (
  batch: Picked[],
  watch: { signal: AbortSignal; onProgress: (share: number) => void },
) => Promise<Schemas["ImportReport"]>;

const LARGEST_REQUEST = 2_000_000_000;
/** The server's work on a batch starts only when all of it has arrived. */
const SHARE_FOR_SENDING = 0.8;

/** One import, sent a batch at a time. It can stop and go on, and outlives the screen that started it. */
export class Transfer {
  readonly state = signal<"running" | "stopped" | "done">("stopped");
  /** Why it stopped, unless the user stopped it. */
  readonly error = signal<ApiError | undefined>(undefined);
  /** From 0 to 1, by bytes. */
  readonly progress = signal(0);
  readonly secondsLeft = signal<number | undefined>(undefined);
  readonly results = signal<Result[]>([]);
  readonly notes = signal<string[]>([]);
  /** The files that were refused, in whole or in part. */
  readonly refused: Picked[] = [];
  readonly count: number;

  private readonly bytes: number;
  private readonly foreseen: Map<string, Result>;
  private waiting: Picked[][];
  private stopper = new AbortController();

  /** `foreseen` are the results that a preview gave of files that need not be sent. */
  constructor(
    files: Picked[],
    private readonly send: Send,
    foreseen: readonly Result[] = [],
  ) {
    this.foreseen = new Map(foreseen.map((result) => [result.file, result]));
    this.count = files.length;
    this.bytes = totalBytes(files) || 1;
    this.waiting = inBatches(files);
  }

  get unsent(): Picked[] {
    return this.waiting.flat();
  }

  stop(): void {
    this.stopper.abort();
  }

  async run(): Promise<void> {
    if (this.state.value === "running") return;
    this.stopper = new AbortController();
    this.state.value = "running";
    this.error.value = this.secondsLeft.value = undefined;
    const start = { time: Date.now(), share: this.shareDone() };
    try {
      for (let batch = this.waiting[0]; batch; batch = this.waiting[0]) {
        await this.sendBatch(batch);
        this.waiting.shift();
        const share = (this.progress.value = this.shareDone());
        if (share > start.share)
          this.secondsLeft.value = ((Date.now() - start.time) / 1000) * ((1 - share) / (share - start.share));
      }
    } catch (error) {
      // The batch goes last, so that one which always fails cannot hold up the others.
      this.waiting.push(...this.waiting.splice(0, 1));
      if (this.stopper.signal.aborted) return;
      if (!(error instanceof ApiError)) throw error;
      this.error.value = error;
    } finally {
      this.progress.value = this.shareDone();
      this.state.value = this.waiting.length > 0 ? "stopped" : "done";
    }
  }

  private shareDone(): number {
    return 1 - totalBytes(this.unsent) / this.bytes;
  }

  private async sendBatch(batch: Picked[]): Promise<void> {
    const judge = async (one: Picked) =>
      (isZip(one) ? undefined : this.foreseen.get(one.path)) ?? ownRefusal(one);
    const own = (await Promise.all(batch.map(judge))).flat();
    const sendable = batch.filter(({ path }) => !own.some((result) => result.file === path));
    const [before, weight] = [this.shareDone(), (SHARE_FOR_SENDING * totalBytes(batch)) / this.bytes];
    const onProgress = (share: number) => (this.progress.value = before + share * weight);
    const report =
      sendable.length > 0
        ? await this.send(sendable, { signal: this.stopper.signal, onProgress })
        : undefined;
    const results = [...own, ...(report?.results ?? [])];
    const refused = new Set(results.filter(({ verdict }) => verdict === "refused").map(({ file }) => file));
    this.refused.push(
      ...batch.filter(({ path }) => (batch.length === 1 ? refused.size > 0 : refused.has(path))),
    );
    this.results.value = this.results.value.concat(results);
    this.notes.value = [...new Set([...this.notes.value, ...(report?.notes ?? [])])];
  }
}

/** A file that would sink its whole batch is refused here. */
async function ownRefusal({ path, file }: Picked): Promise<Result[]> {
  const message =
    file.size > LARGEST_REQUEST ? t.tooLarge(path) : !(await isReadable(file)) && t.unreadable(path);
  return message ? [{ file: path, row: null, verdict: "refused", message, flags: [] }] : [];
}
