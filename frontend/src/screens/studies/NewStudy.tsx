import { useLocation } from "preact-iso";
import { useState } from "preact/hooks";

import { api, ApiError, ok, type Schemas, useAction, useLoad } from "../../api";
import { formatList, localized } from "../../i18n";
import { t } from "../../i18n/studies";
import { studyUrl } from "../../shell/roles";
import { currentUser, refreshSession } from "../../shell/session";
import { FilePicker } from "../../ui/FilePicker";
import { Form, RadioCards, TextField } from "../../ui/Form";
import { keyOf } from "../../ui/keyOf";
import { Loading } from "../../ui/Loading";
import { PageHeading, Section } from "../../ui/Section";

const LARGEST_FILE = 2 ** 20;

export function NewStudy() {
  const templates = useLoad(() => ok(api.GET("/api/templates")), []);
  return (
    <div class="page narrow">
      <PageHeading title={t.newStudy} above={{ title: t.title, href: "/studies" }} />
      {currentUser()?.may_create_studies ? (
        <Loading of={templates}>{(list) => <StudyForm templates={list} />}</Loading>
      ) : (
        <p class="notice">{t.mayNot}</p>
      )}
    </div>
  );
}

async function textOf(file: File | undefined): Promise<string> {
  if (!file) throw new ApiError(t.noFile, 400, "invalid");
  const refusal = new ApiError(t.badFile(file.name), 400, "invalid");
  if (file.size > LARGEST_FILE) throw refusal;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw refusal;
  }
}

function StudyForm({ templates }: { templates: Schemas["Template"][] }) {
  const { route } = useLocation();
  const [start, setStart] = useState<Schemas["Template"]["name"] | "file">("tongue");
  const [file, setFile] = useState<File>();
  const [typedTitle, setTitle] = useState<string>();
  const [typedKey, setKey] = useState<string>();
  const title = typedTitle ?? (start === "file" ? "" : t.templates[start]);
  const key = typedKey ?? (typedTitle ? keyOf(typedTitle, "-") : start === "file" ? "" : start);
  const asked = templates.map(({ name, questions }) => [name, formatList(questions.map(localized))] as const);
  const create = useAction(async () => {
    const source = start === "file" ? { file: await textOf(file) } : { template: start };
    const study = await ok(api.POST("/api/studies", { body: { key, title, ...source } }));
    await refreshSession();
    route(studyUrl(study.key));
  });
  return (
    <Form action={create} submit={t.create}>
      <Section title={t.startFrom} about={t.startFromAbout}>
        <RadioCards
          label={t.startFrom}
          keys={[...templates.map(({ name }) => name), "file"]}
          names={{ ...t.templates, file: t.file }}
          hints={{ ...Object.fromEntries(asked), file: t.fileAbout }}
          value={start}
          onChange={setStart}
        />
        {start === "file" && (
          <FilePicker label={t.chooseFile} accept=".toml" value={file} onChange={setFile} />
        )}
      </Section>
      <Section title={t.naming}>
        <div class="form-columns">
          <TextField
            label={t.studyTitle}
            hint={t.titleHint}
            maxLength={200}
            required={start !== "file"}
            value={title}
            onChange={setTitle}
          />
          <TextField
            label={t.key}
            hint={t.keyHint}
            maxLength={50}
            autocapitalize="none"
            required
            value={key}
            onChange={setKey}
          />
        </div>
      </Section>
    </Form>
  );
}
