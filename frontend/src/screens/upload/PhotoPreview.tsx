import { useEffect, useMemo, useState } from "preact/hooks";

import { type Schemas, useLoad } from "../../api";
import { formatList, formatNumber } from "../../i18n";
import { t } from "../../i18n/upload";
import { useStudy } from "../../shell";
import { useGrowing } from "../../ui/growing";
import { Loading } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import { Problem, Spinner } from "../../ui/Status";
import { endOf, exportMarks, isZip, type Picked } from "./files";
import { Remarks } from "./Remarks";
import { filesAndPaths, type Forms, postForm } from "./send";

type Preview = Schemas["PhotoPreview"];
export type Origin = Omit<Forms["imports/photos/preview"], "files" | "paths" | "listing">;

const PAUSE_IN_TYPING = 300;
const PATIENTS_AT_FIRST = 8;
const NAMES_SHOWN = 3;

/** Only names travel, with the few files that the server needs to make sense of them. */
export function previewPhotos(study: string, files: Picked[], origin: Origin): Promise<Preview> {
  const sizes = Object.fromEntries(files.map(({ path, file }) => [path, file.size]));
  const sent = [...exportMarks(files), ...files.filter(isZip).map(endOf)];
  const listing = new File([JSON.stringify(sizes)], "listing.json");
  return postForm({ study }, "imports/photos/preview", { ...origin, ...filesAndPaths(sent), listing });
}

export function PhotoPreview({ files, origin }: { files: Picked[]; origin: Origin }) {
  const study = useStudy().key;
  // Where the consent is on file changes nothing here, and may not be typed yet.
  const wanted = JSON.stringify({ ...origin, patients: undefined, consent_ref: "-" });
  const [asked, setAsked] = useState(wanted);
  useEffect(() => {
    const timer = setTimeout(() => setAsked(wanted), PAUSE_IN_TYPING);
    return () => clearTimeout(timer);
  }, [wanted]);
  const preview = useLoad(
    () => previewPhotos(study, files, { ...(JSON.parse(asked) as Origin), patients: origin.patients }),
    [study, files, origin.patients, asked],
  );
  return (
    <Section title={t.preview} about={t.previewAbout} actions={preview.loading && <Spinner />}>
      {preview.error ? (
        <Problem error={preview.error} onRetry={preview.reload} />
      ) : (
        <Loading of={preview}>{(data) => <Patients preview={data} />}</Loading>
      )}
    </Section>
  );
}

function Patients({ preview }: { preview: Preview }) {
  const { size, more } = useGrowing(PATIENTS_AT_FIRST);
  const patients = useMemo(() => {
    const byCode = new Map<string, { known: boolean; names: string[] }>();
    for (const { file, patient, known } of preview.photos) {
      if (!byCode.has(patient)) byCode.set(patient, { known, names: [] });
      byCode.get(patient)?.names.push(file);
    }
    return [...byCode];
  }, [preview]);
  const refusals = preview.results.flatMap(({ verdict, message }) =>
    verdict === "refused" && message ? [message] : [],
  );
  return (
    <>
      <strong role="status">{t.placed(preview.photos.length, preview.patients, preview.new_patients)}</strong>
      <Remarks title={t.unplaced(refusals.length)} tone="danger" lines={refusals} />
      {patients.length > 0 && (
        <Table label={t.preview} headings={[t.patient, t.photos, t.file]}>
          {patients.slice(0, size).map(([code, { known, names }]) => (
            <tr key={code} class="upload-result">
              <th scope="row">
                {code} {known && <span class="badge">{t.known}</span>}
              </th>
              <td>{formatNumber(names.length)}</td>
              <td>{formatList(names, NAMES_SHOWN)}</td>
            </tr>
          ))}
        </Table>
      )}
      {more(patients.length)}
      <Remarks title={t.notes} tone="" lines={preview.notes} />
    </>
  );
}
