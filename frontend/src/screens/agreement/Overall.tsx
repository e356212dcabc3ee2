import type { Schemas } from "../../api";
import { t } from "../../i18n/agreement";
import { t as figureWords } from "../../i18n/figures";
import { IntervalAxis, IntervalBar } from "../../ui/charts/IntervalBar";
import { scaleOver } from "../../ui/charts/scale";
import { Estimate } from "../../ui/Estimate";
import { Section } from "../../ui/Section";
import { formatOf, statisticsOf } from "./statistics";

interface Props {
  basis: Schemas["AgreementBasis"];
  overall: Schemas["Measured"];
  tableUrl: string;
}

/** Each statistic for the whole question, with what it means, on one axis. */
export function Overall({ basis, overall: { photos, figures }, tableUrl }: Props) {
  const scale = scaleOver([0, 1, ...Object.values(figures).map(({ low }) => low ?? 0)], 6);
  return (
    <Section
      title={t.overall}
      about={`${t.basis(photos, basis.readings)} ${figureWords.legend}`}
      actions={
        <a class="button" href={tableUrl} download>
          {t.paperTable}
        </a>
      }
    >
      <table class="table agreement-overall">
        <thead>
          <tr>
            <th scope="col">{t.statistic}</th>
            <th scope="col">{t.value}</th>
            <td>
              <IntervalAxis scale={scale} />
            </td>
          </tr>
        </thead>
        <tbody>
          {statisticsOf(figures).map((statistic) => {
            const figure = figures[statistic];
            return (
              <tr key={statistic}>
                <th scope="row">
                  {t.statistics[statistic]}
                  <p class="hint">{t.meanings[statistic]}</p>
                </th>
                <td>
                  <Estimate figure={figure} format={formatOf(statistic)} />
                </td>
                <td>{figure && <IntervalBar figure={figure} scale={scale} />}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {basis.notes.map((note) => (
        <p key={note} class="hint">
          {note}
        </p>
      ))}
    </Section>
  );
}
