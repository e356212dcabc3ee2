import { useRef } from "preact/hooks";

import { t } from "../i18n/controls";

interface ButtonProps {
  label: string;
  accept?: string;
  take?: "one" | "many" | "folder" | "camera";
  onPick: (files: File[]) => void;
}

/** The browser's own file button speaks the browser's language, not the page's. */
export function FileButton({ label, accept, take = "one", onPick }: ButtonProps) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" class="button" onClick={() => input.current?.click()}>
        {label}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        aria-label={label}
        accept={accept}
        capture={take === "camera" ? "environment" : undefined}
        multiple={take === "many"}
        {...{ webkitdirectory: take === "folder" }}
        onChange={({ currentTarget }) => {
          const files = [...(currentTarget.files ?? [])];
          // Otherwise the same file, chosen again after it was corrected, would raise no event.
          currentTarget.value = "";
          if (files.length > 0) onPick(files);
        }}
      />
    </>
  );
}

interface Props {
  label: string;
  accept: string;
  value: File | undefined;
  onChange: (file: File | undefined) => void;
}

export function FilePicker({ label, accept, value, onChange }: Props) {
  return (
    <div class="row">
      <FileButton label={label} accept={accept} onPick={([file]) => onChange(file)} />
      {value && (
        <>
          <strong role="status">{value.name}</strong>
          <button type="button" class="button quiet small" onClick={() => onChange(undefined)}>
            {t.remove}
          </button>
        </>
      )}
    </div>
  );
}
