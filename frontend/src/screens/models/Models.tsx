import { localized } from "../../i18n";
import { t } from "../../i18n/models";
import { t as simulation } from "../../i18n/simulation";
import { t as shell } from "../../i18n/shell";
import { useStudy } from "../../shell";
import { Loading } from "../../ui/Loading";
import { PageHeading, Section } from "../../ui/Section";
import { Pretraining } from "./Pretraining";
import { Standing } from "./Standing";
import { type Learning, subjectPath, useLearning } from "./subjects";

export function Models() {
  const study = useStudy();
  const learning = useLearning();
  const cards = (rows: Learning[]) => (
    <div class="models-grid">
      {rows.map((row) => (
        <Section
          key={row.target}
          title={localized(row)}
          about={row.labels === null ? undefined : t.labels(row.labels)}
          actions={<a href={study.url(subjectPath(row.target))}>{t.details}</a>}
        >
          <Standing row={row} onChange={learning.reload} />
        </Section>
      ))}
    </div>
  );
  return (
    <div class="page">
      <PageHeading
        title={t.title}
        about={t.about}
        actions={
          <a class="button" href={study.url("simulation")}>
            {simulation.link}
          </a>
        }
      />
      <Loading of={learning}>
        {(rows) => {
          const attributes = rows.filter((row) => row.is_attribute);
          return (
            <>
              {rows.length === 0 && <p class="card empty muted">{t.none}</p>}
              {cards(rows.filter((row) => !row.is_attribute))}
              {attributes.length > 0 && (
                <>
                  <div>
                    <h2>{t.attributes}</h2>
                    <p class="muted">{t.attributesAbout}</p>
                  </div>
                  {cards(attributes)}
                </>
              )}
            </>
          );
        }}
      </Loading>
      <Pretraining />
      <p class="hint">{shell.notADevice}</p>
    </div>
  );
}
