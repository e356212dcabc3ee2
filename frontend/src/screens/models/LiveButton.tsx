import { api, ok } from "../../api";
import { t } from "../../i18n/models";
import { useStudy } from "../../shell";
import { ConfirmButton } from "../../ui/Confirm";
import type { Version } from "./scores";

interface Props {
  version: Version;
  /** The version that is live now. Going back from it is a rollback. */
  live: Version | null | undefined;
  small?: boolean;
  onChange: () => void;
}

/** Makes a version live, or takes the live one out of use. */
export function LiveButton({ version, live, small, onChange }: Props) {
  const params = { path: { study: useStudy().key, model: version.id } };

  if (version.lapsed) return null;
  const label = version.live ? t.demote : live && live.version > version.version ? t.rollBack : t.makeLive;
  const route = version.live ? "demote" : "promote";
  return (
    <ConfirmButton
      label={label}
      look={small ? "small" : ""}
      title={(version.live ? t.demoteTitle : t.promoteTitle)(version.version)}
      act={() => ok(api.POST(`/api/studies/{study}/models/{model}/${route}`, { params })).then(onChange)}
    >
      <p>{version.live ? t.demoteWhy : t.promoteWhy}</p>
    </ConfirmButton>
  );
}
