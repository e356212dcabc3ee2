import { api, ok, useLoad } from "../../api";
import { t } from "../../i18n/rereads";
import { useStudy } from "../../shell";

/** The way to the re-read list, for those who may open it, while there is anything on it. */
export function RereadLink() {
  const study = useStudy();
  const waiting = useLoad(async () => {
    if (!study.holds("lead", "adjudicator")) return 0;
    const params = { path: { study: study.key }, query: { page_size: 1 } };
    return (await ok(api.GET("/api/studies/{study}/doubts", { params }))).count;
  }, [study.key]);
  if (!waiting.data) return null;
  return (
    <a class="button" href={study.url("rereads")}>
      {t.link(waiting.data)}
    </a>
  );
}
