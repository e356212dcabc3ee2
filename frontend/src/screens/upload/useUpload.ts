import { type Signal, signal } from "@preact/signals";

import { useStudy } from "../../shell";
import { warnOnClosing } from "../../ui/leaving";
import { exportMarks, type Picked } from "./files";
import { type Result, type Send, Transfer } from "./transfer";

interface State<Settings> {
  files: Picked[];
  settings: Settings;
  transfer?: Transfer;
}

export interface Upload<Settings = unknown> extends State<Settings> {
  choose: (files: Picked[]) => void;
  set(changes: Partial<Settings>): void;
  start: (files: Picked[], send: Send, foreseen?: Result[]) => Transfer;
  resume: () => void;
  /** Back to the form, with the same settings and only these files. */
  revise: (files: Picked[]) => void;
  reset: () => void;
}

/** Kept here, an upload goes on while its user is on other screens, and survives an expired sign-in. */
const uploads = new Map<string, Signal<State<unknown>>>();

function run(transfer: Transfer): void {
  const over = new AbortController();
  warnOnClosing(over.signal);
  void transfer.run().finally(() => over.abort());
}

export function useUpload<Settings>(kind: string, blank: () => Settings): Upload<Settings> {
  const { user, key } = useStudy();
  const name = [user.id, key, kind].join("/");
  if (!uploads.has(name)) uploads.set(name, signal({ files: [], settings: blank() }));
  const state = uploads.get(name) as Signal<State<Settings>>;
  const change = (changes: Partial<State<Settings>>) => (state.value = { ...state.value, ...changes });
  return {
    ...state.value,
    choose: (files) => change({ files }),
    set: (changes) => change({ settings: { ...state.value.settings, ...changes } }),
    start(files, send, foreseen) {
      const transfer = new Transfer(files, send, foreseen);
      change({ transfer });
      run(transfer);
      addEventListener("online", () => {
        if (state.value.transfer === transfer && transfer.error.value?.code === "offline") run(transfer);
      });
      return transfer;
    },
    resume: () => state.value.transfer && run(state.value.transfer),
    revise: (files) => change({ files: [...files, ...exportMarks(state.value.files)], transfer: undefined }),
    reset: () => (state.value = { files: [], settings: blank() }),
  };
}
