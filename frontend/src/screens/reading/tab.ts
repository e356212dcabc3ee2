import { signal } from "@preact/signals";

/**
 * Lets one browser tab at a time use a reader's drafts, so that none overwrites another's.
 *
 * Tabs tell each other their rank, and the lower gives way. Web Locks would do, but not over a clinic's plain HTTP.
 */
export class Tab {
  readonly elsewhere = signal(false);
  private readonly channel: BroadcastChannel;
  /** An earlier tab outranks a later one, until the reader says otherwise. */
  private rank = -Date.now() - Math.random();

  constructor(readonly name: string) {
    this.channel = new BroadcastChannel(name);
    this.channel.onmessage = ({ data: rank }: MessageEvent<number>) => {
      if (rank > this.rank) this.elsewhere.value = true;
      else if (!this.elsewhere.value) this.channel.postMessage(this.rank);
    };
    this.channel.postMessage(this.rank);
  }

  takeOver(): void {
    this.rank = Date.now();
    this.elsewhere.value = false;
    this.channel.postMessage(this.rank);
  }

  close(): void {
    this.channel.close();
  }
}
