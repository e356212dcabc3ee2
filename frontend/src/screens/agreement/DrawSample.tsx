import { useState } from "preact/hooks";

import { api, ok, useAction } from "../../api";
import { t } from "../../i18n/agreement";
import { Dialog } from "../../ui/Dialog";
import { Form, TextField } from "../../ui/Form";
import type { Scope } from "./statistics";

export function DrawSample({ path }: Pick<Scope, "path">) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="button" onClick={() => setOpen(true)}>
        {t.sample}
      </button>
      {open && <SampleDialog path={path} onClose={() => setOpen(false)} />}
    </>
  );
}

function SampleDialog({ path, onClose }: Pick<Scope, "path"> & { onClose: () => void }) {
  const [size, setSize] = useState("50");
  const [drawn, setDrawn] = useState<number>();
  const draw = useAction(async () => {
    const body = { size: Number(size) };
    const { cases } = await ok(
      api.POST("/api/studies/{study}/questions/{question}/sample", { params: { path }, body }),
    );
    setDrawn(cases);
  });
  return (
    <Dialog title={t.sampleTitle} onClose={onClose}>
      <p role="status">{drawn !== undefined && t.drawn(drawn)}</p>
      {drawn === undefined && (
        <Form action={draw} submit={t.draw} onCancel={onClose}>
          <p>{t.sampleWhy}</p>
          <TextField
            label={t.sampleSize}
            hint={t.sampleHint}
            type="number"
            min={1}
            max={10_000}
            required
            value={size}
            onChange={setSize}
          />
        </Form>
      )}
    </Dialog>
  );
}
