import { useEffect, useState } from "preact/hooks";

import { ApiError, useAction } from "../../api";
import { formatBytes, formatList } from "../../i18n";
import { t } from "../../i18n/upload";
import { FileButton } from "../../ui/FilePicker";
import { Icon } from "../../ui/Icon";
import { Problem, Spinner } from "../../ui/Status";
import { fromDrop, fromInput, type Picked, totalBytes } from "./files";

export const TABLES = ".csv,.tsv,.txt,.xlsx,.xls";
const NAMES_SHOWN = 3;

interface Props {
  title: string;
  hint: string;
  oneTable?: boolean;
  files: Picked[];
  onPick: (files: Picked[]) => void;
}

export function DropZone({ title, hint, oneTable, files, onPick }: Props) {
  const [hovering, setHovering] = useState(false);
  const list = useAction((dropped: DataTransfer) =>
    fromDrop(dropped).then(onPick, () => Promise.reject(new ApiError(t.unlistable, 400, "unreadable"))),
  );
  useEffect(() => {
    // The whole page takes a drop: a near miss would make the browser leave it and show the file.
    const done = new AbortController();
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setHovering(event.type === "dragover");
      if (event.type === "drop") list.run(event.dataTransfer);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, onDrag, { signal: done.signal });
    return () => done.abort();
  });
  const pick = (chosen: File[]) => onPick(fromInput(chosen));
  const names = files.map(({ path }) => path);
  return (
    <div class={`upload-zone ${hovering ? "hovering" : ""} ${files.length > 0 ? "filled" : ""}`}>
      {list.busy ? (
        <Spinner />
      ) : (
        <Icon path={files.length > 0 ? "M5 13l4 4L19 7" : "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4"} />
      )}
      <div role="status">
        <strong>
          {list.busy
            ? t.listing
            : files.length > 0
              ? t.chosen(files.length, formatBytes(totalBytes(files)))
              : title}
        </strong>
        <p class="hint">{files.length > 0 ? formatList(names, NAMES_SHOWN) : hint}</p>
      </div>
      <div class="row">
        {oneTable ? (
          <FileButton label={t.chooseTable} accept={TABLES} onPick={pick} />
        ) : (
          <>
            <FileButton label={t.chooseFiles} take="many" onPick={pick} />
            <FileButton label={t.chooseFolder} take="folder" onPick={pick} />
          </>
        )}
      </div>
      {files.length > 1 && <p class="hint">{t.replace}</p>}
      <Problem error={list.error} />
    </div>
  );
}
