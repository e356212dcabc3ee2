import { useCallback, useEffect, useLayoutEffect, useState } from "preact/hooks";

import { language } from "../i18n";
import { whenVisible } from "./activity";
import { ApiError } from "./client";

export interface Loaded<Data> {
  /** The last data to arrive. It stays in place while newer data loads. */
  data: Data | undefined;
  error: ApiError | undefined;
  loading: boolean;
  reload: () => void;
}

/** Run `load` now, and again when an input or the language changes. Overtaken replies are dropped. */
export function useLoad<Data>(load: () => Promise<Data>, inputs: readonly unknown[]): Loaded<Data> {
  const [state, setState] = useState<{ data?: Data; error?: ApiError; loading: boolean }>({ loading: true });
  const [attempt, setAttempt] = useState(0);
  // An ordinary effect waits for the next frame, at each step of a screen that loads in turns.
  useLayoutEffect(() => {
    let wanted = true;
    setState(({ data }) => ({ data, loading: true }));
    load().then(
      (data) => {
        if (wanted) setState({ data, loading: false });
      },
      (error: unknown) => {
        if (!(error instanceof ApiError)) throw error;
        if (wanted) setState(({ data }) => ({ data, error, loading: false }));
      },
    );
    return () => {
      wanted = false;
    };
    // eslint-disable-next-line react-hooks/exhaustive-deps -- the caller lists what `load` depends on
  }, [...inputs, attempt, language.value]);
  const reload = useCallback(() => setAttempt((count) => count + 1), []);
  return { data: state.data, error: state.error, loading: state.loading, reload };
}

const PAUSE_AFTER_ERROR_SECONDS = 5;

/** Load again some seconds after each answer, so that requests never pile up. A hidden tab waits. */
export function usePolling(
  { data, error, loading, reload }: Loaded<unknown>,
  wanted: boolean,
  seconds = 1,
): void {
  useEffect(() => {
    if (!wanted || loading) return undefined;
    let due = true;
    const pause = Math.max(seconds, error ? PAUSE_AFTER_ERROR_SECONDS : 0);
    const timer = setTimeout(() => void whenVisible().then(() => due && reload()), 1000 * pause);
    return () => {
      due = false;
      clearTimeout(timer);
    };
  }, [wanted, seconds, data, error, loading, reload]);
}

export interface Action<Values extends unknown[]> {
  run: (...values: Values) => void;
  busy: boolean;
  error: ApiError | undefined;
}

/** Something that a button or form does, with its progress and its refusal. */
export function useAction<Values extends unknown[]>(
  act: (...values: Values) => Promise<unknown>,
): Action<Values> {
  const [state, setState] = useState<{ busy: boolean; error?: ApiError }>({ busy: false });
  function run(...values: Values): void {
    if (state.busy) return;
    setState({ busy: true });
    act(...values).then(
      () => setState({ busy: false }),
      (error: unknown) => {
        setState({ busy: false, error: error instanceof ApiError ? error : undefined });
        if (!(error instanceof ApiError)) throw error;
      },
    );
  }
  return { run, busy: state.busy, error: state.error };
}
