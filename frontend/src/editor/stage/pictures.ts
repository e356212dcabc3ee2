import { type ReadonlySignal, signal, type Signal } from "@preact/signals";

import { signedOut } from "../../api";

export type Download = "loading" | "failed" | ImageBitmap;

/** Room for one 12-megapixel photo at full size and the next several at screen size, in 160 MB. */
const PIXEL_BUDGET = 40e6;

/** In order of last use. */
const downloads = new Map<string, Signal<Download>>();

/** The decoded picture at a URL. The first call starts the download, so it also serves to fetch ahead. */
export function download(url: string): ReadonlySignal<Download> {
  let state = downloads.get(url);
  if (!state) void fetchInto((state = signal<Download>("loading")), url);
  downloads.delete(url);
  downloads.set(url, state);
  return state;
}

export function retryDownloads(): void {
  for (const [url, state] of downloads) {
    if (state.peek() !== "failed") continue;
    state.value = "loading";
    void fetchInto(state, url);
  }
}

async function fetchInto(state: Signal<Download>, url: string): Promise<void> {
  try {
    const response = await fetch(url);
    if (response.status === 401) signedOut.value = true;
    const bitmap = response.ok ? await createImageBitmap(await response.blob()) : undefined;
    forgetOldest();
    state.value = bitmap ?? "failed";
  } catch {
    state.value = "failed";
  }
}

function forgetOldest(): void {
  let pixels = 0;
  for (const [url, state] of [...downloads].reverse()) {
    const bitmap = state.peek();
    if (typeof bitmap === "object") pixels += bitmap.width * bitmap.height;
    // Failed ones go too, or each would be tried again for as long as the page is open.
    if (pixels > PIXEL_BUDGET) downloads.delete(url);
  }
}
