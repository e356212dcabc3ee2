import { addressOf, api, ok, type Schemas, useLoad } from "../../api";
import { type Picture, Viewer } from "../../editor";
import { instructionsOf, localized } from "../../i18n";
import { t } from "../../i18n/reading";
import { useStudy } from "../../shell";
import { Dialog } from "../../ui/Dialog";
import { Loading } from "../../ui/Loading";
import type { Question } from "./server";
import { optionsOf } from "./wording";

interface Props {
  question: Question;
  picture: Picture;
  onClose: () => void;
}

/** The lead's instructions and example photos, beside the photo that is being read. */
export function GuideDialog({ question, picture, onClose }: Props) {
  const path = { study: useStudy().key };
  const examples = useLoad(() => ok(api.GET("/api/studies/{study}/examples", { params: { path } })), []);
  const own = examples.data?.filter((example) => example.question === question.key) ?? [];
  const groups = [...optionsOf(question), { key: "", en: t.examples }]
    .map((option) => ({ name: localized(option), found: own.filter(({ choice }) => choice === option.key) }))
    .filter(({ found }) => found.length > 0);
  const instructions = instructionsOf(question) || t.howTo[question.kind];

  return (
    <Dialog title={localized(question)} onClose={onClose} wide={groups.length > 0}>
      <div class="stack">
        {instructions && <p class="reading-prose">{instructions}</p>}
        {groups.length === 0 ? (
          <Loading of={examples}>{() => <p class="muted">{t.noExamples}</p>}</Loading>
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
                    <ExamplePhoto key={example.id} example={example} name={name} />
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

function ExamplePhoto({ example, name }: { example: Schemas["Example"]; name: string }) {
  const { id, width, height, sketch } = example;
  const path = { study: useStudy().key, example: id };
  return (
    <svg viewBox={`0 0 ${width} ${height}`} role="img" aria-label={t.exampleOf(name)}>
      <image
        href={addressOf("/api/studies/{study}/examples/{example}/picture", { path })}
        width={width}
        height={height}
      />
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
