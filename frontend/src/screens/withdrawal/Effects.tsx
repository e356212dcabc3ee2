import { api, ok, useLoad } from "../../api";
import { t } from "../../i18n/withdrawal";
import { useStudy } from "../../shell";
import { Loading } from "../../ui/Loading";
import type { Purpose } from "../patients/statement";
import "./withdrawal.css";

interface Props {
  patients: number[];
  purposes: Purpose[];
  erase?: boolean;
}

/** What a withdrawal would touch, as the server words it. */
export function Effects({ patients, purposes, erase = false }: Props) {
  const study = useStudy().key;
  const body = { patients, purposes, erase };
  const preview = useLoad(
    () => ok(api.POST("/api/studies/{study}/consent/preview", { params: { path: { study } }, body })),
    [study, JSON.stringify(body)],
  );
  return (
    <div class="stack tight withdrawal-effects" role="status" aria-busy={preview.loading}>
      <strong>{t.touches}</strong>
      <Loading of={preview}>
        {({ effects }) => (
          <ul class="withdrawal-list">
            {effects.map((effect) => (
              <li key={effect}>{effect}</li>
            ))}
          </ul>
        )}
      </Loading>
    </div>
  );
}
