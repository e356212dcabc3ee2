import type { ComponentChildren } from "preact";
import { useLocation } from "preact-iso";

import { ApiError, useAction } from "../../api";
import { t } from "../../i18n/upload";
import { useStudy } from "../../shell";
import { Form } from "../../ui/Form";
import { PageHeading } from "../../ui/Section";
import { Tabs } from "../../ui/Tabs";
import { TransferView } from "./TransferView";
import "./upload.css";
import type { Upload } from "./useUpload";

interface Props {
  upload: Omit<Upload, "set">;
  submit: string;
  /** Starts the transfer, or says what the form still lacks. */
  onSubmit: () => string | undefined | Promise<string | undefined>;
  /** Where to see what came in. */
  onward: { title: string; href: string };
  children: ComponentChildren;
}

/** An upload's form, and in its place the progress and results once it is sent. */
export function UploadPage({ upload, submit, onSubmit, onward, children }: Props) {
  const study = useStudy();
  const { path } = useLocation();
  const action = useAction(async () => {
    const lack = upload.files.length === 0 ? t.noFiles : await onSubmit();
    if (lack) throw new ApiError(lack, 400, "invalid");
  });
  const tab = (label: string, below: string) => ({
    label,
    href: study.url(below),
    current: path === study.url(below),
  });
  const tabs = [tab(t.photos, "upload"), tab(t.patients, "upload/patients")];
  if (study.holds("lead")) tabs.push(tab(t.labels, "upload/labels"));
  return (
    <div class="page narrow">
      <PageHeading title={t.title} />
      <Tabs label={t.kinds} tabs={tabs} />
      {upload.transfer ? (
        <TransferView transfer={upload.transfer} upload={upload} onward={onward} />
      ) : (
        <Form action={action} submit={submit}>
          {children}
        </Form>
      )}
    </div>
  );
}
