import { api, LARGEST_PAGE, ok, useLoad } from "../../api";
import { formatTime, nameIn } from "../../i18n";
import { t } from "../../i18n/models";
import { useStudy } from "../../shell";
import { useGrowing } from "../../ui/growing";
import { Loading } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import { LiveButton } from "./LiveButton";
import { Badges, Score, scoreHeading } from "./scores";
import type { Learning } from "./subjects";

export function Versions({ row, onChange }: { row: Learning; onChange: () => void }) {
  const study = useStudy();
  const { size, more } = useGrowing(8, LARGEST_PAGE);
  const versions = useLoad(() => {
    const params = { path: { study: study.key }, query: { target: row.target, page_size: size } };
    return ok(api.GET("/api/studies/{study}/models", { params }));
  }, [size, row.versions, row.live?.id]);
  return (
    <Section title={t.versions} about={row.versions > 0 ? t.versionsAbout : t.noVersions}>
      <Loading of={versions}>
        {(page) =>
          page.count > 0 && (
            <>
              <Table
                label={t.versions}
                headings={[
                  t.versionColumn,
                  t.trainedOn,
                  scoreHeading("test", ...page.results),
                  scoreHeading("validation", ...page.results),
                  "",
                ]}
              >
                {page.results.map((version) => (
                  <tr key={version.id}>
                    <th scope="row">
                      <a href={study.url(`models/${version.id}`)}>{t.version(version.version)}</a>{" "}
                      <Badges version={version} />
                      <p class="hint">
                        {formatTime(version.created_at)} · {version.automatic ? t.byLoop : version.created_by}
                      </p>
                    </th>
                    <td>
                      {t.photos(version.photos)}
                      <p class="hint">{nameIn(t.budgets, version.budget)}</p>
                    </td>
                    <td>
                      <Score version={version} split="test" />
                    </td>
                    <td>
                      <Score version={version} split="validation" />
                    </td>
                    <td class="actions">
                      <LiveButton version={version} live={row.live} small onChange={onChange} />
                    </td>
                  </tr>
                ))}
              </Table>
              {more(page.count)}
            </>
          )
        }
      </Loading>
    </Section>
  );
}
