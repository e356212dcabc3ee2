import { useLayoutEffect, useRef } from "preact/hooks";

import { t } from "../../i18n/settings";
import { Icon } from "../../ui/Icon";
import { blankOption, type OptionDraft } from "./draft";
import { type Named, renamed } from "./naming";
import "./settings.css";

const MOST_OPTIONS = 50;

export function Options({
  options,
  onChange,
}: {
  options: OptionDraft[];
  onChange: (options: OptionDraft[]) => void;
}) {
  const list = useRef<HTMLDivElement>(null);
  // A row that moves in the document loses the focus, and a new one has yet to get it.
  const focusNext = useRef<string>();
  useLayoutEffect(() => {
    if (focusNext.current) list.current?.querySelector<HTMLElement>(focusNext.current)?.focus();
    focusNext.current = undefined;
  });
  function add() {
    const row = Math.max(-1, ...options.map((option) => option.row)) + 1;
    focusNext.current = `[data-row="${row}"] input`;
    onChange([...options, blankOption(row)]);
  }
  function move(option: OptionDraft, from: number, step: number) {
    if (!options[from + step]) return;
    focusNext.current = `[data-row="${option.row}"] [data-step="${step}"]`;
    onChange(options.toSpliced(from, 1).toSpliced(from + step, 0, option));
  }
  function remove(index: number) {
    focusNext.current = ".settings-add";
    onChange(options.toSpliced(index, 1));
  }
  return (
    <div ref={list} class="stack tight">
      <div class="settings-option hint" aria-hidden="true">
        <span>{t.nameEn}</span>
        <span>{t.nameZh}</span>
        <span>{t.key}</span>
      </div>
      {options.map((option, index) => (
        <Row
          key={option.row}
          option={option}
          number={index + 1}
          last={index === options.length - 1}
          onChange={(next) => onChange(options.with(index, next))}
          onMove={(step) => move(option, index, step)}
          onRemove={() => remove(index)}
        />
      ))}
      <button
        type="button"
        class="button settings-add"
        disabled={options.length >= MOST_OPTIONS}
        onClick={add}
      >
        {t.addOption}
      </button>
    </div>
  );
}

interface RowProps {
  option: OptionDraft;
  number: number;
  last: boolean;
  onChange: (option: OptionDraft) => void;
  onMove: (step: number) => void;
  onRemove: () => void;
}

function Row({ option, number, last, onChange, onMove, onRemove }: RowProps) {
  const input = (name: keyof Named, label: string, maxLength: number) => (
    <input
      aria-label={t.ofOption(label, number)}
      maxLength={maxLength}
      value={option[name]}
      disabled={name === "key" && option.stored}
      onInput={(event) => {
        const changes = { [name]: event.currentTarget.value };
        onChange(option.stored ? { ...option, ...changes } : renamed(option, changes));
      }}
    />
  );
  const mover = (step: number, label: string, path: string, possible: boolean) => (
    <button
      type="button"
      class="button quiet square"
      data-step={step}
      title={label}
      aria-label={t.ofOption(label, number)}
      aria-disabled={!possible}
      onClick={() => onMove(step)}
    >
      <Icon path={path} />
    </button>
  );
  const toggle = option.retired ? t.restore : t.retire;
  return (
    <div class={option.retired ? "settings-option retired" : "settings-option"} data-row={option.row}>
      {input("en", t.nameEn, 200)}
      {input("zh", t.nameZh, 200)}
      {input("key", t.key, 50)}
      <span class="settings-option-buttons">
        {mover(-1, t.up, "M12 19V5M6 11l6-6 6 6", number > 1)}
        {mover(1, t.down, "M12 5v14M6 13l6 6 6-6", !last)}
        {option.stored && (
          <button
            type="button"
            class="button quiet small"
            aria-label={t.ofOption(toggle, number)}
            onClick={() => onChange({ ...option, retired: !option.retired })}
          >
            {toggle}
          </button>
        )}
        {(!option.stored || option.retired) && (
          <button
            type="button"
            class="button quiet square"
            title={t.remove}
            aria-label={t.ofOption(t.remove, number)}
            onClick={onRemove}
          >
            <Icon path="M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13" />
          </button>
        )}
      </span>
    </div>
  );
}
