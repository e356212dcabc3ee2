import { formatNumber } from "../../i18n";
import { t } from "../../i18n/agreement";
import { Estimate } from "../../ui/Estimate";
import { Table } from "../../ui/Section";
import { type Figures, formatOf, statisticsOf } from "./statistics";

interface Props {
  name: string;
  heading: string;
  rows: readonly { label: string; photos?: number; figures: Figures }[];
}

/** A column for each statistic that the rows have. */
export function FigureTable({ name, heading, rows }: Props) {
  const statistics = statisticsOf(...rows.map(({ figures }) => figures));
  const counts = rows.some(({ photos }) => photos !== undefined);
  return (
    <Table
      label={name}
      headings={[heading, ...(counts ? [t.photos] : []), ...statistics.map((one) => t.statistics[one])]}
    >
      {rows.map(({ label, photos, figures }) => (
        <tr key={label}>
          <th scope="row">{label}</th>
          {photos !== undefined && <td>{formatNumber(photos)}</td>}
          {statistics.map((statistic) => (
            <td key={statistic}>
              <Estimate figure={figures[statistic]} format={formatOf(statistic)} />
            </td>
          ))}
        </tr>
      ))}
    </Table>
  );
}
