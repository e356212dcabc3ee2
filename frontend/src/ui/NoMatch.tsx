/** What a list shows when its filters leave nothing, with the way back to all of it. */
export function NoMatch({
  words,
  onClear,
}: {
  words: { noMatch: string; showAll: string };
  onClear: () => void;
}) {
  return (
    <div class="card empty">
      <p>{words.noMatch}</p>
      <button type="button" class="button" onClick={onClear}>
        {words.showAll}
      </button>
    </div>
  );
}
