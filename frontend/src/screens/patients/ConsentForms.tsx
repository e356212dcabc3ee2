import { addressOf, api, ok, type Schemas, useAction, useLoad } from "../../api";
import { formatTime } from "../../i18n";
import { t } from "../../i18n/consent";
import { t as controls } from "../../i18n/controls";
import { useStudy } from "../../shell";
import { asForm } from "../../ui/asForm";
import { ConfirmButton } from "../../ui/Confirm";
import { FileButton } from "../../ui/FilePicker";
import { Loading } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import { Problem, Spinner } from "../../ui/Status";

export const SCANS = "application/pdf,image/*";

export function attachScan(study: string, patient: number, scan: File, reference = "") {
  const params = { path: { study, patient } };
  return ok(
    api.POST("/api/studies/{study}/patients/{patient}/forms", { params, ...asForm({ scan, reference }) }),
  );
}

export function ConsentForms({ patient }: { patient: Schemas["Patient"] }) {
  const study = useStudy().key;
  const path = { study, patient: patient.id };
  const forms = useLoad(
    () => ok(api.GET("/api/studies/{study}/patients/{patient}/forms", { params: { path } })),
    [study, patient],
  );
  const attach = useAction((scan: File) => attachScan(study, patient.id, scan).then(forms.reload));

  async function remove(form: number) {
    const params = { path: { ...path, form } };
    await ok(api.DELETE("/api/studies/{study}/patients/{patient}/forms/{form}", { params }));
    forms.reload();
  }
  const actions = (
    <>
      {attach.busy && <Spinner />}
      <FileButton label={t.attach} accept={SCANS} onPick={([scan]) => scan && attach.run(scan)} />
    </>
  );
  return (
    <Section title={t.scans} about={patient.hidden ? t.scansHidden : t.scansAbout} actions={actions}>
      <Problem error={attach.error} />
      <Loading of={forms}>
        {(found) =>
          found.length === 0 ? (
            <p class="muted">{t.noScans}</p>
          ) : (
            <Table label={t.scans} headings={[t.scan, t.reference, t.recordedBy, ""]}>
              {found.map(({ id, type, reference, added_by, created_at }) => (
                <tr key={id}>
                  <th scope="row">
                    {patient.hidden ? (
                      t.scanNamed(id, type)
                    ) : (
                      <a
                        href={addressOf("/api/studies/{study}/patients/{patient}/forms/{form}", {
                          path: { ...path, form: id },
                        })}
                        download
                      >
                        {t.scanNamed(id, type)}
                      </a>
                    )}
                  </th>
                  <td>{reference}</td>
                  <td>
                    {added_by}
                    <div class="hint">{formatTime(created_at)}</div>
                  </td>
                  <td class="actions">
                    <ConfirmButton
                      label={controls.remove}
                      look="quiet small"
                      title={t.removeScan}
                      submit={t.removeScan}
                      danger
                      act={() => remove(id)}
                    >
                      <p>{t.removeScanWhy}</p>
                    </ConfirmButton>
                  </td>
                </tr>
              ))}
            </Table>
          )
        }
      </Loading>
    </Section>
  );
}
