import type { ComponentChildren } from "preact";
import { useLocation } from "preact-iso";

import { ApiError, useAction } from "../../api";
import { t } from "../../i18n/upload";
import { useStudy } from "../../shell";
import { Form } from "../../ui/Form";
import { PageHeading } from "../../ui/Section";
import { TransferView } from "./TransferView";
import "./upload.css";
import type { Upload } from "./useUpload";

interface Props {
  upload: Omit<Upload, "set">;
  submit: string;
  /** Starts the transfer, or says what the form still lacks. */
  onSubmit: () => string | undefined;
  /** Where to see what came in. */
  onward: { title: string; href: string };
  children: ComponentChildren;
}

/** An upload's form, and in its place the progress and results once it is sent. */
export function UploadPage({ upload, submit, onSubmit, onward, children }: Props) {
  const study = useStudy();
  const { path } = useLocation();
  const action = useAction(() => {
    const lack = upload.files.length === 0 ? t.noFiles : onSubmit();
    return lack ? Promise.reject(new ApiError(lack, 400, "invalid")) : Promise.resolve();
  });
  const tab = (title: string, below: string) => (
    <a href={study.url(below)} aria-current={path === study.url(below) && "page"}>
      {title}
    </a>
  );
  return (
    <div class="page narrow">
      <PageHeading title={t.title} />
      <nav class="upload-tabs" aria-label={t.kinds}>
        {tab(t.photos, "upload")}
        {tab(t.patients, "upload/patients")}
        {study.holds("lead") && tab(t.labels, "upload/labels")}
      </nav>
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
