import { t } from "../../i18n/settings";
import { TextField } from "../../ui/Form";
import { type Named, renamed } from "./naming";

interface Props<Thing> {
  thing: Thing;
  stored: boolean;
  onChange: (thing: Thing) => void;
}

export function NameFields<Thing extends Required<Named>>({ thing, stored, onChange }: Props<Thing>) {
  const set = (changes: Partial<Named>) =>
    onChange(stored ? { ...thing, ...changes } : renamed(thing, changes));
  return (
    <div class="form-columns">
      <TextField
        label={t.nameEn}
        lang="en"
        maxLength={200}
        required={!thing.zh}
        value={thing.en}
        onChange={(en) => set({ en })}
      />
      <TextField
        label={t.nameZh}
        lang="zh-Hans"
        maxLength={200}
        value={thing.zh}
        onChange={(zh) => set({ zh })}
      />
      <TextField
        label={t.key}
        hint={t.keyHint}
        maxLength={50}
        autocapitalize="none"
        required
        disabled={stored}
        value={thing.key}
        onChange={(key) => set({ key })}
      />
    </div>
  );
}
