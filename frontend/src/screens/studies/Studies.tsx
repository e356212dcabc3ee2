import { t as shell } from "../../i18n/shell";
import { t } from "../../i18n/studies";
import { landingUrl, roleList } from "../../shell/roles";
import { currentUser, session } from "../../shell/session";
import { PageHeading, Table } from "../../ui/Section";

export function Studies() {
  const studies = session.value?.studies ?? [];
  const start = currentUser()?.may_create_studies && (
    <a class="button primary" href="/studies/new">
      {t.newStudy}
    </a>
  );
  return (
    <div class="page narrow">
      <PageHeading title={t.title} actions={studies.length > 0 && start} />
      {studies.length === 0 ? (
        <div class="card empty">
          <h2>{t.none}</h2>
          <p>{start ? t.startOne : t.askLead}</p>
          {start}
        </div>
      ) : (
        <Table label={t.title} headings={[t.study, t.key, t.yourRoles]}>
          {studies.map((study) => (
            <tr key={study.key}>
              <th scope="row">
                <a href={landingUrl(study)}>{study.title}</a>{" "}
                {study.synthetic && <span class="badge warning">{shell.synthetic}</span>}
              </th>
              <td>
                <code>{study.key}</code>
              </td>
              <td>{roleList(study.roles)}</td>
            </tr>
          ))}
        </Table>
      )}
      <p class="hint">{shell.notADevice}</p>
    </div>
  );
}
