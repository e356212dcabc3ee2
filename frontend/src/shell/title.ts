import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";

const ownTitle = signal<string | undefined>(undefined);

/** Name the browser tab more exactly than the route does, once there is a name. */
export function useTitle(title: string | undefined): void {
  useLayoutEffect(() => {
    ownTitle.value = title;
    return () => {
      ownTitle.value = undefined;
    };
  }, [title]);
}

export function useDocumentTitle(title: string, study?: string): void {
  const whole = [ownTitle.value ?? title, study, "Glossa"].filter(Boolean).join(" · ");
  useLayoutEffect(() => {
    document.title = whole;
  }, [whole]);
}
