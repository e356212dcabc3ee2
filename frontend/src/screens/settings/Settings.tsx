import { useState } from "preact/hooks";

import { api, ok, useAction } from "../../api";
import { localized } from "../../i18n";
import { base } from "../../i18n/base";
import { t as eligibility } from "../../i18n/eligibility";
import { t } from "../../i18n/settings";
import { t as shell } from "../../i18n/shell";
import { type Question, useStudy } from "../../shell";
import { refreshSession } from "../../shell/session";
import { Form, TextField } from "../../ui/Form";
import { PageHeading, Section, Table } from "../../ui/Section";
import { Attributes } from "./Attributes";
import { parseRule } from "./rule";
import { optionList } from "./wording";
import "./settings.css";

export function Settings() {
  const study = useStudy();
  const add = (
    <a class="button" href={study.url("settings/new-question")}>
      {t.addQuestion}
    </a>
  );
  return (
    <div class="page narrow">
      <PageHeading title={t.title} />
      <Section title={t.questions} about={t.questionsAbout} actions={add}>
        <Table label={t.questions} headings={[t.question, t.kind, t.answeredBy, t.rule]}>
          {study.questions.map((question) => (
            <Row key={question.key} question={question} />
          ))}
        </Table>
      </Section>
      <Attributes />
      <Section
        title={eligibility.title}
        about={eligibility.about}
        actions={
          <a class="button" href={study.url("settings/eligibility")}>
            {eligibility.open}
          </a>
        }
      />
      <Section title={t.study} about={t.studyAbout(study.key)}>
        <TitleForm />
      </Section>
    </div>
  );
}

function Row({ question }: { question: Question }) {
  const { needed, seats } = parseRule(question.rule);
  return (
    <tr>
      <th scope="row">
        <a href={useStudy().url(`settings/questions/${encodeURIComponent(question.key)}`)}>
          {localized(question)}
        </a>{" "}
        {question.retired && <span class="badge">{t.retired}</span>}
        <div class="hint">{optionList(question.options)}</div>
      </th>
      <td>{t.kinds[question.kind]}</td>
      <td>{shell.roles[question.answered_by]}</td>
      <td>{t.ruleOf(needed, seats)}</td>
    </tr>
  );
}

function TitleForm() {
  const study = useStudy();
  const [title, setTitle] = useState(study.title);
  const [saved, setSaved] = useState<string>();
  const save = useAction(async () => {
    await ok(api.PUT("/api/studies/{study}", { params: { path: { study: study.key } }, body: { title } }));
    await refreshSession();
    setSaved(title);
  });
  return (
    <Form action={save} submit={base.save}>
      <div class="settings-title">
        <TextField label={t.studyTitle} required maxLength={200} value={title} onChange={setTitle} />
      </div>
      {saved === title && (
        <p class="notice good" role="status">
          {t.saved}
        </p>
      )}
    </Form>
  );
}
