import { useEffect, useMemo, useState } from "preact/hooks";

import { api, ApiError, ok, type Schemas, useAction } from "../../api";
import { pathOfAnswer } from "../../editor";
import { formatPercent } from "../../i18n";
import { t } from "../../i18n/models";
import { useStudy } from "../../shell";
import { asForm } from "../../ui/asForm";
import { FileButton } from "../../ui/FilePicker";
import { useObjectUrl } from "../../ui/objectUrl";
import { Section } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import { CaptionLine } from "../cases/CaptionLine";
import { StillPicture } from "../cases/Thumbnail";
import { answerOf, answerText } from "../cases/wording";
import type { Subject } from "./subjects";

const MOST_PHOTOS = 20;
/** Each request loads the model anew, and one request for all would show no progress. */
const BATCH = 4;

interface Tried extends Pick<Schemas["Predicted"], "prediction" | "fault"> {
  file: File;
}

export function TryOut({ subject }: { subject: Subject }) {
  const params = { path: { study: useStudy().key } };
  const [tried, setTried] = useState<Tried[]>([]);
  const [total, setTotal] = useState(0);
  const predict = useAction(async (files: File[]) => {
    if (files.length > MOST_PHOTOS) throw new ApiError(t.tooMany(MOST_PHOTOS), 400, "too_many");
    setTotal(files.length);
    setTried([]);
    for (let start = 0; start < files.length; start += BATCH) {
      const batch = files.slice(start, start + BATCH);
      const { results } = await ok(
        api.POST("/api/studies/{study}/predictions", {
          params,
          ...asForm({ files: batch, target: subject.key }),
        }),
      );
      const answered = results.flatMap((result) => {
        const file = batch.find(({ name }) => name.normalize() === result.photo);
        return file ? { ...result, file } : [];
      });
      setTried((earlier) => [...earlier, ...answered]);
    }
  });
  return (
    <Section
      title={t.tryTitle}
      about={t.tryAbout(MOST_PHOTOS)}
      actions={
        <FileButton label={t.choosePhotos} accept="image/*,.heic,.dcm" take="many" onPick={predict.run} />
      }
    >
      {predict.busy && (
        <progress aria-label={t.tried(tried.length, total)} value={tried.length || 0.1} max={total} />
      )}
      <Problem error={predict.error} />
      {tried.length > 0 && (
        <ul class="case-grid">
          {tried.map((one, index) => (
            <TriedPhoto key={index} subject={subject} {...one} />
          ))}
        </ul>
      )}
    </Section>
  );
}

function TriedPhoto({ subject, file, prediction, fault }: Tried & { subject: Subject }) {
  const url = useObjectUrl(file);
  // A browser cannot show every format that the server reads. The answer is then given in words alone.
  const [size, setSize] = useState<{ width: number; height: number }>();
  useEffect(() => {
    const image = new Image();
    image.onload = () => setSize({ width: image.naturalWidth, height: image.naturalHeight });
    image.src = url;
  }, [url]);
  const solid = useMemo(() => (prediction ? pathOfAnswer(answerOf(prediction)) : ""), [prediction]);
  return (
    <li class="case-card">
      {size && <StillPicture url={url} over={{ ...size, solid }} />}
      <div class="case-caption">
        <strong title={file.name}>{file.name}</strong>
        {prediction ? (
          <>
            <CaptionLine name={t.answer}>{answerText(subject, prediction.answer)}</CaptionLine>
            <CaptionLine name={t.confidence}>{formatPercent(prediction.confidence)}</CaptionLine>
          </>
        ) : (
          <p class="notice danger">{fault}</p>
        )}
      </div>
    </li>
  );
}
