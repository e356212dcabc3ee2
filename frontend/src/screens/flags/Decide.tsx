import { useState } from "preact/hooks";

import { api, ok, type Schemas, useLoad } from "../../api";
import { formatList } from "../../i18n";
import { t } from "../../i18n/flags";
import { useStudy } from "../../shell";
import { Confirm } from "../../ui/Confirm";
import { TextField } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { Effects } from "./Effects";

type Photo = Schemas["Photo"];
type Choice = Schemas["NewDecisionRequest"]["choice"];

const isDuplicate = ({ flags }: Photo) => flags.includes("near_duplicate");

/** A button for each decision that would change something about these photos. */
export function Decide({ photos, onDecided }: { photos: Photo[]; onDecided: () => void }) {
  const [choice, setChoice] = useState<Choice>();
  const fits: Record<Choice, boolean> = {
    keep: photos.some(({ flags, withheld }) => withheld || flags.length > 0),
    distinct: photos.every(isDuplicate),
    exclude: true,
  };
  const offered = (Object.keys(fits) as Choice[]).filter(
    (one) => fits[one] && photos.some(({ decision }) => decision !== one),
  );
  return (
    <>
      {offered.map((one) => (
        <button key={one} type="button" class="button" onClick={() => setChoice(one)}>
          {t.choices[one]}
        </button>
      ))}
      {choice && (
        <Decision
          photos={photos}
          choice={choice}
          onDecided={onDecided}
          onClose={() => setChoice(undefined)}
        />
      )}
    </>
  );
}

interface Props {
  photos: Photo[];
  choice: Choice;
  onDecided: () => void;
  onClose: () => void;
}

function Decision({ photos, choice, onDecided, onClose }: Props) {
  const study = useStudy().key;
  const kinds = [...new Set(photos.flatMap(({ flags }) => flags))].map((kind) => t.kinds[kind]);
  const [reason, setReason] = useState(choice === "exclude" ? formatList(kinds) : "");
  const send = (details: { reason: string; preview: boolean }) =>
    ok(
      api.POST("/api/studies/{study}/flags/decisions", {
        params: { path: { study } },
        body: { photos: photos.map(({ id }) => id), choice, ...details },
      }),
    );
  const confirms = choice === "keep" && photos.some(isDuplicate);
  const preview = useLoad(async () => confirms && send({ reason: choice, preview: true }), [confirms]);
  return (
    <Confirm
      title={t.deciding(t.choices[choice], photos.length)}
      submit={t.choices[choice]}
      act={() => send({ reason, preview: false }).then(onDecided)}
      onClose={onClose}
    >
      <p>{t.meanings[choice]}</p>
      {confirms && <Loading of={preview}>{(data) => data && <Effects lines={data.effects} />}</Loading>}
      <TextField
        label={t.reason}
        hint={t.reasonHint}
        required
        maxLength={500}
        value={reason}
        onChange={setReason}
      />
    </Confirm>
  );
}
