import type { Schemas } from "../../api";
import { t } from "../../i18n/protocols";
import { Check, SelectField } from "../../ui/Form";
import { type NameOf, partName, type Protocol } from "./runs";

/** What the user has said, as `--use` takes it. The server chooses the rest. */
export type Use = Record<string, string>;

// No key has a space, and an empty one means going without an optional input.
const AUTOMATIC = " ";
const OPTIONS = "options";

interface Props {
  protocol: Protocol;
  preview: Schemas["RunPreview"];
  use: Use;
  nameOf: NameOf;
  onChange: (use: Use) => void;
}

function without(use: Use, names: readonly string[]): Use {
  return Object.fromEntries(Object.entries(use).filter(([name]) => !names.includes(name)));
}

interface PartProps extends Omit<Props, "protocol" | "nameOf"> {
  part: { name: string; about: string };
  choices: (readonly [string, string])[];
}

function PartField({ part: { name, about }, choices, preview, use, onChange }: PartProps) {
  const taken = name in use ? undefined : choices.find(([key]) => key === (preview.use[name] ?? ""));
  // Without a size the server could not tell every part, and it will not guess this one.
  const open = name in use || preview.size ? t.automatic : t.unchosen;
  return (
    <SelectField
      label={partName(name)}
      hint={about}
      options={[[AUTOMATIC, taken ? t.chosenForYou(taken[1]) : open], ...choices]}
      value={use[name] ?? AUTOMATIC}
      onChange={(key) => onChange(key === AUTOMATIC ? without(use, [name]) : { ...use, [name]: key })}
    />
  );
}

export function Inputs({ protocol, preview, use, nameOf, onChange }: Props) {
  const ofOldTarget = [OPTIONS, ...protocol.roles.map(({ name }) => name)];
  return (
    <div class="form-columns">
      {protocol.inputs.map((input, index) => (
        <PartField
          key={input.name}
          part={input}
          choices={[
            ...(preview.candidates[input.name] ?? []).map(({ key }) => [key, nameOf(key)] as const),
            ...(input.optional ? [["", t.without] as const] : []),
          ]}
          preview={preview}
          use={use}
          onChange={(next) => onChange(index === 0 ? without(next, ofOldTarget) : next)}
        />
      ))}
    </div>
  );
}

/** Which of the target's options play the paper's classes, or else which take part. */
export function Classes({ protocol, preview, use, nameOf, onChange }: Props) {
  const input = protocol.inputs[0]?.name ?? "";
  const target = preview.candidates[input]?.find(({ key }) => key === preview.use[input]);
  if (!target?.options.length) return null;
  const choices = target.options.map((option) => [option, nameOf(target.key, option)] as const);
  const kept = use[OPTIONS]?.split(",") ?? target.options;
  function keep(option: string, on: boolean) {
    const next = choices.map(([key]) => key).filter((key) => (key === option ? on : kept.includes(key)));
    const all = next.length === choices.length || next.length === 0;
    onChange(all ? without(use, [OPTIONS]) : { ...use, [OPTIONS]: next.join(",") });
  }
  return protocol.roles.length > 0 ? (
    <fieldset class="form-group">
      <legend>{t.classes}</legend>
      <p class="hint">{t.rolesAbout}</p>
      <div class="form-columns">
        {protocol.roles.map((role) => (
          <PartField
            key={role.name}
            part={role}
            choices={choices}
            preview={preview}
            use={use}
            onChange={onChange}
          />
        ))}
      </div>
    </fieldset>
  ) : (
    <fieldset class="form-group">
      <legend>{t.optionsAbout}</legend>
      {choices.map(([option, name]) => (
        <Check key={option} label={name} value={kept.includes(option)} onChange={(on) => keep(option, on)} />
      ))}
    </fieldset>
  );
}
