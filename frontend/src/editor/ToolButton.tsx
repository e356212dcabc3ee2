import { Icon } from "../ui/Icon";
import { useKeys } from "../ui/keys";
import { type IconName, ICONS } from "./icons";

interface Props {
  icon: IconName;
  label: string;
  /** The shortcut, as it is printed. */
  keys: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
}

/** A toolbar button together with its shortcut. */
export function ToolButton({ icon, label, keys, pressed, disabled, onClick }: Props) {
  const binding = keys.replace(/\b\w$/, (letter) => letter.toLowerCase());
  useKeys({ [binding]: () => !disabled && onClick() });
  return (
    <button
      type="button"
      class="button quiet tool"
      title={`${label} (${keys})`}
      aria-label={label}
      aria-keyshortcuts={keys.replace("Ctrl", "Control")}
      aria-pressed={pressed}
      aria-disabled={disabled}
      onClick={disabled ? undefined : onClick}
    >
      <span class="tool-face">
        <Icon path={ICONS[icon]} />
        {keys.length === 1 && <span class="tool-key" data-key={keys} />}
      </span>
      <span class="tool-caption">{label}</span>
    </button>
  );
}
