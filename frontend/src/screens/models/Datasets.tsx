import { useState } from "preact/hooks";

import { api, LARGEST_PAGE, ok, type Schemas, useAction, useLoad } from "../../api";
import { formatTime } from "../../i18n";
import { t as flow } from "../../i18n/datasets";
import { t } from "../../i18n/models";
import { useStudy } from "../../shell";
import { ActionButton } from "../../ui/ActionButton";
import { useGrowing } from "../../ui/growing";
import { Loading } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import type { Learning } from "./subjects";

type Dataset = Schemas["Dataset"];

const SPLITS = ["train", "validation", "test"] as const;

export function shortFingerprint({ fingerprint }: { fingerprint: string }): string {
  return fingerprint.slice(0, 12);
}

export function Datasets({ row: { target, versions, labels } }: { row: Learning }) {
  const path = { study: useStudy().key };
  const { size, more } = useGrowing(5, LARGEST_PAGE);
  const datasets = useLoad(
    () =>
      ok(api.GET("/api/studies/{study}/datasets", { params: { path, query: { target, page_size: size } } })),
    [size, versions],
  );
  const [frozen, setFrozen] = useState<Dataset>();
  const freeze = useAction(async () => {
    setFrozen(await ok(api.POST("/api/studies/{study}/datasets", { params: { path }, body: { target } })));
    datasets.reload();
  });
  const button = labels !== 0 && <ActionButton action={freeze} label={t.freeze} />;
  return (
    <Section title={t.datasets} about={t.datasetsAbout} actions={button}>
      <Problem error={freeze.error} />
      {frozen && (
        <p class="notice good" role="status">
          {t.frozen(shortFingerprint(frozen))}
        </p>
      )}
      <Loading of={datasets}>
        {(page) =>
          page.count === 0 ? (
            <p class="muted">{t.noDatasets}</p>
          ) : (
            <>
              <Table
                label={t.datasets}
                headings={[t.fingerprint, ...SPLITS.map((split) => t.splits[split]), t.leftOut]}
              >
                {page.results.map((dataset) => (
                  <DatasetRow key={dataset.id} dataset={dataset} />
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

function DatasetRow({ dataset }: { dataset: Dataset }) {
  return (
    <tr>
      <th scope="row">
        <code title={dataset.fingerprint}>{shortFingerprint(dataset)}</code>{" "}
        {dataset.lapsed && <span class="badge danger">{t.lapsed}</span>}{" "}
        <WithdrawnMark photos={dataset.withdrawn_photos} />
        <p class="hint">{formatTime(dataset.created_at)}</p>
      </th>
      {SPLITS.map((split) => {
        const share = dataset.splits.find((one) => one.split === split);
        return (
          <td key={split}>
            {share?.patients ?? 0}
            <p class="hint">{t.photos(share?.photos ?? 0)}</p>
          </td>
        );
      })}
      <td class="hint">
        <LeftOut dataset={dataset} />
      </td>
    </tr>
  );
}

/** The patients who are not in a dataset, by reason. */
export function LeftOut({ dataset }: { dataset: Pick<Dataset, "left_out"> }) {
  return (
    <>
      {dataset.left_out.map(({ reason, patients }) => (
        <div key={reason}>{flow.leftOut(reason, patients)}</div>
      ))}
    </>
  );
}

export function WithdrawnMark({ photos }: { photos: number }) {
  return photos > 0 ? <span class="badge warning">{flow.withdrawn(photos)}</span> : null;
}
