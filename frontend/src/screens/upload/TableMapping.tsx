import type { Loaded, Schemas } from "../../api";
import { formatList, formatNumber, localized } from "../../i18n";
import { base } from "../../i18n/base";
import { t } from "../../i18n/mapping";
import { useStudy } from "../../shell";
import { Waiting } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import type { Options } from "../../ui/Select";
import { Problem } from "../../ui/Status";
import { useAttributes } from "../patients/attributes";
import { EncodingField } from "./EncodingField";
import { BY_NAME, type Mapping, withColumn, withValue } from "./mapping";

type Column = Schemas["MappedColumn"];

/** Stands for "nothing chosen yet", since "" is a choice of its own. */
const UNDECIDED = "?";

interface Props {
  table: File;
  preview: Loaded<Schemas["TablePreview"] | undefined>;
  mapping: Mapping;
  onChange: (mapping: Mapping) => void;
}

/** What each column and value of a table stands for, which the user can change. */
export function TableMapping({ table, preview, mapping, onChange }: Props) {
  const attributes = useAttributes().data ?? [];
  const questions = useStudy().questions.filter(({ kind, retired }) => kind === "choice" && !retired);
  const named = (list: { key: string; en?: string; zh?: string }[]): Options =>
    list.map((one) => [one.key, localized(one)]);
  const targets: Record<string, Options> = {
    [t.aboutPatient]: Object.entries(t.own),
    [t.attributes]: named(attributes),
    [t.questions]: named(questions),
    [t.newAttribute]: Object.entries(t.newTypes).map(([type, name]) => [`new:${type}`, name]),
  };

  function optionsOf({ target, values }: Column): Options {
    const question = questions.find(({ key }) => key === target);
    const known = (question ?? attributes.find(({ key }) => key === target))?.options;
    // A new attribute's options are the column's own words.
    if (!known)
      return [...new Set(values.flatMap(({ option }) => (option ? [option] : [])))].map((key) => [key, key]);
    const offered = named(known.filter(({ retired }) => !retired));
    return question ? [...offered, ["cannot_assess", base.cannotAssess]] : offered;
  }

  const columns = preview.error ? undefined : preview.data?.columns;
  return (
    <Section title={t.title} about={t.about}>
      <Problem error={preview.error} />
      {!columns && !preview.error && <Waiting />}
      {columns && (
        <Table label={t.title} headings={[t.column, t.standsFor, t.values]}>
          {columns.map((column) => (
            <tr key={column.header} class="upload-column">
              <th scope="row">{column.header}</th>
              <td>
                {column.identifies ? (
                  <span class="badge warning">{t.leftOut}</span>
                ) : (
                  <Choose
                    label={t.targetOf(column.header)}
                    none={t.leftOut}
                    groups={targets}
                    value={column.target}
                    onChange={(target) => onChange(withColumn(mapping, column.header, target))}
                  />
                )}
              </td>
              <td>
                {column.values.length === 0 && <span class="muted">{formatList(column.samples)}</span>}
                {column.values.map(({ text, count, option }) => (
                  <div key={text} class="upload-value">
                    <span>
                      {text} <span class="hint">{t.times(formatNumber(count))}</span>
                    </span>
                    <Choose
                      label={t.optionOf(column.header, text)}
                      none={t.notRecorded}
                      groups={{ [t.options]: optionsOf(column) }}
                      value={option}
                      onChange={(next) => onChange(withValue(mapping, column.header, text, next))}
                    />
                  </div>
                ))}
                {column.remark && <p class="hint">{column.remark}</p>}
              </td>
            </tr>
          ))}
        </Table>
      )}
      {/\.(csv|tsv|txt)$/i.test(table.name) && (
        <div class="form-columns">
          <EncodingField
            value={mapping.encoding}
            onChange={(encoding) => onChange({ ...BY_NAME, encoding })}
          />
        </div>
      )}
    </Section>
  );
}

interface ChooseProps {
  label: string;
  /** The words for "". */
  none: string;
  groups: Record<string, Options>;
  value: string | null;
  onChange: (value: string) => void;
}

function Choose({ label, none, groups, value, onChange }: ChooseProps) {
  return (
    <select
      aria-label={label}
      aria-invalid={value === null}
      value={value ?? UNDECIDED}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    >
      {value === null && (
        <option value={UNDECIDED} disabled>
          {t.choose}
        </option>
      )}
      <option value="">{none}</option>
      {Object.entries(groups).map(
        ([title, choices]) =>
          choices.length > 0 && (
            <optgroup key={title} label={title}>
              {choices.map(([key, name]) => (
                <option key={key} value={key}>
                  {name}
                </option>
              ))}
            </optgroup>
          ),
      )}
    </select>
  );
}
