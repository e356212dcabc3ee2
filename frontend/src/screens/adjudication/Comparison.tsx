import { type Picture, useSharedView, Viewer } from "../../editor";
import { t } from "../../i18n/adjudication";
import { keepFocus, useKeys } from "../../ui/keys";
import { preference } from "../../ui/preference";
import { Shortcut } from "../../ui/Shortcut";
import type { Candidate } from "./candidates";

const sideBySide = preference("adjudication.sideBySide", true);

interface Props {
  picture: Picture;
  candidates: readonly Candidate[];
  chosen: Candidate | undefined;
}

/** Drawings on one photo with their difference hatched, or each on a copy of its own. All zoom together. */
export function Comparison({ picture, candidates, chosen }: Props) {
  const view = useSharedView();
  const panes = candidates
    .map((candidate, style) => ({ ...candidate, style }))
    .filter(({ answer }) => !("cannot_assess" in answer));
  const overlaid = <Viewer picture={picture} layers={panes} view={view} difference />;
  if (!sideBySide.value || panes.length < 2) return overlaid;
  return (
    <div class="ruling-panes" style={{ "--columns": Math.ceil(Math.sqrt(panes.length)) }}>
      {panes.map((pane) => (
        <div key={pane.id} class={pane.id === chosen?.id ? "chosen" : undefined}>
          <Viewer picture={picture} layers={[pane]} view={view} />
        </div>
      ))}
      {panes.length === 3 && <div>{overlaid}</div>}
    </div>
  );
}

export function LayoutSwitch() {
  useKeys({ v: () => void (sideBySide.value = !sideBySide.value) });
  return (
    <div class="row" role="presentation" onMouseDown={keepFocus}>
      {[true, false].map((apart) => (
        <button
          key={apart}
          type="button"
          class="button small"
          aria-pressed={sideBySide.value === apart}
          onClick={() => (sideBySide.value = apart)}
        >
          {apart ? t.sideBySide : t.overlaid}
        </button>
      ))}
      <Shortcut name="V" />
    </div>
  );
}
