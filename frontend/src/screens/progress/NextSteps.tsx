import type { Schemas } from "../../api";
import { t } from "../../i18n/progress";
import { type Role, useStudy } from "../../shell";
import { Icon } from "../../ui/Icon";
import { Section } from "../../ui/Section";

interface Step {
  name: keyof typeof t.stepNames;
  done: boolean;
  link?: { path: string; roles: Role[] };
}

/** What a study needs before its first reading. Nothing, once it is under way. */
export function NextSteps({ rows }: { rows: readonly Schemas["QuestionProgress"][] }) {
  const study = useStudy();
  const consented = rows.some(({ total }) => total > 0);
  const uploaded = consented || rows.some(({ without_consent }) => without_consent > 0);
  const staffed = rows.every(({ readers }) => readers > 0);
  if (rows.some(({ readings, hidden, statuses }) => readings + hidden + statuses.final > 0)) return null;

  const steps: Step[] = [
    { name: "questions", done: uploaded, link: { path: "settings", roles: ["lead"] } },
    uploaded && !consented
      ? { name: "consent", done: false, link: { path: "patients", roles: ["lead", "coordinator"] } }
      : { name: "photos", done: uploaded, link: { path: "upload", roles: ["lead", "coordinator"] } },
    { name: "readers", done: staffed, link: { path: "members", roles: ["lead"] } },
    { name: "reading", done: false },
  ];
  return (
    <Section title={t.steps}>
      <ol class="progress-steps">
        {steps.map(({ name, done, link }, index) => (
          <li key={name}>
            <span class={done ? "progress-step done" : "progress-step"} aria-hidden="true">
              {done ? <Icon path="M6 12.5l4 4 8-8.5" /> : index + 1}
            </span>
            <div>
              <h3>
                {link && study.holds(...link.roles) ? (
                  <a href={study.url(link.path)}>{t.stepNames[name]}</a>
                ) : (
                  t.stepNames[name]
                )}
                {done && <span class="visually-hidden"> {t.done}</span>}
              </h3>
              <p class="muted">{t.stepHints[name]}</p>
            </div>
          </li>
        ))}
      </ol>
    </Section>
  );
}
