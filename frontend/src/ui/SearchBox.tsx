import { useEffect, useRef, useState } from "preact/hooks";

const PAUSE_MS = 250;

/** Reports its text once the typing pauses. */
export function SearchBox({
  label,
  value,
  onSearch,
}: {
  label: string;
  value: string;
  onSearch: (text: string) => void;
}) {
  const [typed, setTyped] = useState<string>();
  const report = useRef(onSearch);
  report.current = onSearch;
  useEffect(() => {
    if (typed === undefined) return undefined;
    const timer = setTimeout(() => {
      report.current(typed);
      setTyped(undefined);
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={typed ?? value}
      onInput={(event) => setTyped(event.currentTarget.value)}
    />
  );
}
