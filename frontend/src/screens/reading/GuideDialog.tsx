import { type Picture, Viewer } from "../../editor";
import { localized } from "../../i18n";
import { t } from "../../i18n/reading";
import { Dialog } from "../../ui/Dialog";
import { type Example, exampleUrl, type Question } from "./server";
import { instructionsOf, optionsOf } from "./wording";

interface Props {
  study: string;
  question: Question;
  picture: Picture;
  examples: Example[];
  onClose: () => void;
}

/** The lead's instructions and example photos, beside the photo that is being read. */
export function GuideDialog({ study, question, picture, examples, onClose }: Props) {
  const own = examples.filter((example) => example.question === question.key);
  const groups = [...optionsOf(question), { key: "", en: t.examples }]
    .map((option) => ({ name: localized(option), found: own.filter(({ choice }) => choice === option.key) }))
    .filter(({ found }) => found.length > 0);
  const instructions = instructionsOf(question) || t.howTo[question.kind];

  return (
    <Dialog title={localized(question)} onClose={onClose} wide={groups.length > 0}>
      <div class="stack">
        {instructions && <p class="reading-prose">{instructions}</p>}
        {groups.length === 0 ? (
          <p class="muted">{t.noExamples}</p>
        ) : (
          <div class="reading-guide">
            <section class="reading-this-photo">
              <h3>{t.thisPhoto}</h3>
              <Viewer picture={picture} layers={[]} />
            </section>
            <div class="reading-examples" role="region" aria-label={t.examples} tabindex={0}>
              {groups.map(({ name, found }) => (
                <section key={name}>
                  <h3>{name}</h3>
                  {found.map((example) => (
                    <ExamplePhoto key={example.id} study={study} example={example} name={name} />
                  ))}
                </section>
              ))}
            </div>
          </div>
        )}
      </div>
    </Dialog>
  );
}

function ExamplePhoto({ study, example, name }: { study: string; example: Example; name: string }) {
  const { width, height, sketch } = example;
  return (
    <svg viewBox={`0 0 ${width} ${height}`} role="img" aria-label={t.exampleOf(name)}>
      <image href={exampleUrl(study, example)} width={width} height={height} />
      {sketch.map((corners, index) => (
        <polygon
          key={index}
          class="mark-line"
          points={corners.join(" ")}
          vector-effect="non-scaling-stroke"
        />
      ))}
    </svg>
  );
}
