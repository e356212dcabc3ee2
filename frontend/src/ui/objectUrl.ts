import { useEffect, useMemo } from "preact/hooks";

/** An address at which the browser shows a file of this device, for as long as the component does. */
export function useObjectUrl(file: File): string {
  const url = useMemo(() => URL.createObjectURL(file), [file]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return url;
}
