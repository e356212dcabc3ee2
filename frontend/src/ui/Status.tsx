import { base } from "../i18n/base";

export function Spinner() {
  return (
    <span class="spinner" role="status">
      <span class="visually-hidden">{base.loading}</span>
    </span>
  );
}

/** An error's message and a way on, or nothing when there is no error. */
export function Problem({ error, onRetry }: { error: Error | undefined; onRetry?: () => void }) {
  if (!error) return null;
  return (
    <div class="notice danger" role="alert">
      <span>{error.message}</span>
      {onRetry && (
        <button type="button" class="button small" onClick={onRetry}>
          {base.retry}
        </button>
      )}
    </div>
  );
}
