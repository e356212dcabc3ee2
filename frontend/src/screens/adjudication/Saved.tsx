import { t } from "../../i18n/adjudication";
import { useFilters } from "../../ui/filters";

/** Confirms the ruling that led here, and leads back to it in case it was a slip. */
export function Saved({ url }: { url: (id: number) => string }) {
  const ruled = Number(useFilters(["ruled"]).values.ruled);
  if (!ruled) return null;
  return (
    <p class="hint" role="status">
      {t.saved} <a href={url(ruled)}>{t.lookAgain}</a>
    </p>
  );
}
