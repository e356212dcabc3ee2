import { useState } from "preact/hooks";

import { addressOf } from "../../api";
import { t } from "../../i18n/sheet";
import { useStudy } from "../../shell";
import { Check } from "../../ui/Form";
import { Section } from "../../ui/Section";
import { optionsIn } from "../../ui/Select";

const FORMATS = { csv: "CSV", xlsx: "Excel" };

/** For the export screen, where some patient consents to sharing. */
export function FeatureTable() {
  const study = useStudy();
  const [identified, setIdentified] = useState(false);
  const [started, setStarted] = useState(false);
  if (!study.questions.some(({ kind, retired }) => kind === "mask" && !retired)) return null;
  return (
    <Section title={t.features} about={t.featuresAbout}>
      {study.holds("lead") && <Check label={t.identified} value={identified} onChange={setIdentified} />}
      <div class="row">
        {optionsIn(FORMATS).map(([format, name]) => (
          <a
            key={format}
            class="button"
            href={addressOf("/api/studies/{study}/features", {
              path: { study: study.key },
              query: { format, identified },
            })}
            download={`${study.key}-features.${format}`}
            onClick={() => setStarted(true)}
          >
            {t.download(name)}
          </a>
        ))}
        <span class="muted" role="status">
          {started && t.measuring}
        </span>
      </div>
    </Section>
  );
}
