import type { ComponentChildren, InputHTMLAttributes } from "preact";
import { useId } from "preact/hooks";

import type { Action } from "../api";
import { base } from "../i18n/base";
import "./form.css";
import { type Options, Select } from "./Select";
import { Problem, Spinner } from "./Status";

interface FormProps {
  action: Action<[]>;
  /** The words on the button. */
  submit: string;
  back?: string;
  danger?: boolean;
  onCancel?: () => void;
  children?: ComponentChildren;
}

/** Fields, then the refusal if there was one, then the buttons. */
export function Form({ action, submit, back, danger, onCancel, children }: FormProps) {
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        action.run();
      }}
    >
      {children}
      <Problem error={action.error} />
      <div class={onCancel ? "row end" : "row"}>
        {onCancel && (
          <button type="button" class="button" onClick={onCancel}>
            {back ?? base.cancel}
          </button>
        )}
        <button class={danger ? "button danger" : "button primary"} aria-disabled={action.busy}>
          {action.busy && <Spinner />}
          {submit}
        </button>
      </div>
    </form>
  );
}

interface FieldProps<Value> {
  label: string;
  hint?: string;
  value: Value;
  onChange: (value: Value) => void;
}

function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children: (ids: { id: string; "aria-describedby"?: string }) => ComponentChildren;
}) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <span id={`${id}-hint`} class="hint">
          {hint}
        </span>
      )}
    </div>
  );
}

type InputProps = Pick<
  InputHTMLAttributes,
  | "required"
  | "disabled"
  | "maxLength"
  | "minLength"
  | "min"
  | "max"
  | "step"
  | "lang"
  | "placeholder"
  | "autocomplete"
  | "autocapitalize"
  | "name"
> & { type?: "text" | "password" | "number" | "date" };

export function TextField({
  label,
  hint,
  value,
  onChange,
  type = "text",
  ...input
}: FieldProps<string> & InputProps) {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <input
          {...ids}
          {...input}
          type={type}
          value={value}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

export function TextArea({
  label,
  hint,
  value,
  onChange,
  ...input
}: FieldProps<string> & { maxLength: number; lang: string }) {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <textarea
          {...ids}
          {...input}
          rows={3}
          value={value}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

interface SelectProps<Value> extends FieldProps<Value> {
  options: Options<Value>;
  disabled?: boolean;
  required?: boolean;
}

export function SelectField<Value extends string>({ label, hint, ...select }: SelectProps<Value>) {
  return (
    <Field label={label} hint={hint}>
      {(ids) => <Select {...ids} {...select} />}
    </Field>
  );
}

/** A checkbox, or with `group` one of several radio buttons. */
export function Check({
  label,
  hint,
  value,
  onChange,
  group,
  disabled,
}: FieldProps<boolean> & { group?: string; disabled?: boolean }) {
  const id = useId();
  return (
    <label class="form-check">
      <input
        type={group ? "radio" : "checkbox"}
        name={group}
        checked={value}
        disabled={disabled}
        aria-labelledby={id}
        aria-describedby={hint && `${id}-hint`}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span id={id}>{label}</span>
      {hint && (
        <span id={`${id}-hint`} class="hint">
          {hint}
        </span>
      )}
    </label>
  );
}

interface Choices<Key extends string> {
  label: string;
  keys: readonly Key[];
  names: Record<NoInfer<Key>, string>;
  hints: Partial<Record<NoInfer<Key>, string>>;
}

/** One out of a few, each with a sentence about it. */
export function RadioCards<Key extends string>({
  label,
  keys,
  names,
  hints,
  value,
  onChange,
}: Choices<Key> & { value: Key | undefined; onChange: (value: Key) => void }) {
  const group = useId();
  return (
    <div class="form-cards" role="radiogroup" aria-label={label}>
      {keys.map((key) => (
        <Check
          key={key}
          group={group}
          label={names[key]}
          hint={hints[key]}
          value={key === value}
          onChange={() => onChange(key)}
        />
      ))}
    </div>
  );
}

/** Any number out of a few. The value keeps the order of `keys`. */
export function Checks<Key extends string>({
  label,
  keys,
  names,
  hints,
  value,
  onChange,
}: Choices<Key> & FieldProps<Key[]>) {
  return (
    <fieldset class="form-group">
      <legend>{label}</legend>
      {keys.map((key) => (
        <Check
          key={key}
          label={names[key]}
          hint={hints[key]}
          value={value.includes(key)}
          onChange={(on) => onChange(keys.filter((other) => (other === key ? on : value.includes(other))))}
        />
      ))}
    </fieldset>
  );
}
