import type { Schemas } from "../../api";
import { formatNumber } from "../../i18n";
import { t as labels } from "../../i18n/labels";
import { t } from "../../i18n/settings";
import { Confirm } from "../../ui/Confirm";
import { Table } from "../../ui/Section";

interface Props {
  effect: Schemas["Effect"];
  apply: () => Promise<void>;
  onClose: () => void;
}

export function EffectDialog({ effect: { moves, unchanged, hidden }, apply, onClose }: Props) {
  return (
    <Confirm title={t.effect} submit={t.apply} act={apply} onClose={onClose}>
      {moves.length === 0 ? (
        <p>{t.noEffect}</p>
      ) : (
        <>
          <Table label={t.effect} headings={[t.before, t.after, t.photos]}>
            {moves.map(({ before, after, cases }) => (
              <tr key={before + after}>
                <td>{labels.statuses[before]}</td>
                <td>{before === after ? t.otherLabel : labels.statuses[after]}</td>
                <td>{formatNumber(cases)}</td>
              </tr>
            ))}
          </Table>
          <p>{t.unchanged(unchanged)}</p>
        </>
      )}
      {hidden > 0 && <p class="notice warning">{t.hidden(hidden)}</p>}
      <p class="hint">{t.effectKeeps}</p>
    </Confirm>
  );
}
