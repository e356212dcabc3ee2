import { t } from "../../i18n/eligibility";
import { useStudy } from "../../shell";
import "./settings.css";

interface Props {
  name: string;
  onEdit: () => void;
  onRemove: () => void;
}

/** What a lead can do to one entry of a list. */
export function RowButtons({ name, onEdit, onRemove }: Props) {
  if (!useStudy().holds("lead")) return null;
  const button = (act: string, onClick: () => void) => (
    <button type="button" class="button quiet small" aria-label={t.named(act, name)} onClick={onClick}>
      {act}
    </button>
  );
  return (
    <span class="settings-row-buttons">
      {button(t.edit, onEdit)}
      {button(t.remove, onRemove)}
    </span>
  );
}
