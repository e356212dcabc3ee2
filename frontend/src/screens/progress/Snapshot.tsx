import { type Loaded, ok, useLoad } from "../../api";
import { formatTime } from "../../i18n";
import { t } from "../../i18n/progress";

interface Figures<Data> extends Loaded<Data> {
  /** When the snapshot was made, if the figures began as one. */
  asOf: string | undefined;
  replaced: boolean;
}

/** A large study's last figures at once, and the present ones as soon as they are worked out. */
export function useFigures<Data>(
  request: (snapshot: boolean) => Parameters<typeof ok<Data>>[0],
): Figures<Data> {
  const first = useLoad(async () => {
    const reply = request(true);
    return { data: await ok(reply), asOf: (await reply).response.headers.get("Glossa-As-Of") ?? undefined };
  }, []);
  const second = useLoad(
    async () => (first.data?.asOf ? { data: await ok(request(false)), replaces: first.data } : undefined),
    [first.data],
  );
  const present = second.data?.replaces === first.data ? second.data : undefined;
  return {
    data: (present ?? first.data)?.data,
    error: first.error ?? second.error,
    loading: first.loading || second.loading,
    reload: first.reload,
    asOf: first.data?.asOf,
    replaced: present !== undefined,
  };
}

/** The line stays once the figures are replaced, so that nothing below it moves. */
export function SnapshotNote({ of: { asOf, replaced, error } }: { of: Figures<unknown> }) {
  if (!asOf) return null;
  return (
    <p class="hint" role="status">
      {replaced ? t.upToDate : t.asOf(formatTime(asOf))} {!replaced && !error && t.updating}
    </p>
  );
}
