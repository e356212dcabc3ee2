import { t } from "../../i18n/eligibility";
import { useStudy } from "../../shell";
import { ConfirmButton } from "../../ui/Confirm";
import "./settings.css";

interface Props {
  name: string;
  onEdit: () => void;
  remove: () => Promise<unknown>;
  /** What removing it does. */
  warning: string;
}

/** What a lead can do to one entry of a list. */
export function RowButtons({ name, onEdit, remove, warning }: Props) {
  if (!useStudy().holds("lead")) return null;

  return (
    <span class="settings-row-buttons">
      <button type="button" class="button quiet small" aria-label={t.named(t.edit, name)} onClick={onEdit}>
        {t.edit}
      </button>
      <ConfirmButton
        label={t.remove}
        name={t.named(t.remove, name)}
        look="quiet small"
        title={t.removeAsk(name)}
        danger
        act={remove}
      >
        <p>{warning}</p>
      </ConfirmButton>
    </span>
  );
}
