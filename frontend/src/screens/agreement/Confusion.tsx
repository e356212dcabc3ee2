import type { Schemas } from "../../api";
import { formatNumber } from "../../i18n";
import { t } from "../../i18n/agreement";
import { base } from "../../i18n/base";
import type { Question } from "../../shell";
import { Table } from "../../ui/Section";
import { optionName } from "../cases/wording";

/** A reader's answers by final label. A cell's shade is its share of the row. */
export function Confusion({ question, table }: { question: Question; table: Schemas["ReaderConfusion"] }) {
  const names = table.options.map((option) => optionName(question, option));
  const unable = table.cannot_assess.some(Boolean);
  return (
    <div class="stack tight agreement-confusion">
      <div>
        <h3>{t.confusion}</h3>
        <p class="hint">{t.confusionHint}</p>
      </div>
      <Table label={t.confusion} headings={[t.finalLabel, ...names, ...(unable ? [base.cannotAssess] : [])]}>
        {table.counts.map((given, row) => {
          const counts = unable ? [...given, table.cannot_assess[row] ?? 0] : given;
          const total = counts.reduce((sum, count) => sum + count, 0);
          return (
            <tr key={row}>
              <th scope="row">{names[row]}</th>
              {counts.map((count, column) => (
                <td
                  key={column}
                  class={column === row ? "agrees" : undefined}
                  style={{ "--share": count && count / total }}
                >
                  {formatNumber(count)}
                </td>
              ))}
            </tr>
          );
        })}
      </Table>
    </div>
  );
}
