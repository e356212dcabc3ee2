import "./sheet.css";

import { useState } from "preact/hooks";

import { addressOf, api, ok, type Schemas, useLoad } from "../../api";
import { t } from "../../i18n/sheet";
import { t as shell } from "../../i18n/shell";
import { STAFF, useStudy } from "../../shell";
import { ConfirmButton } from "../../ui/Confirm";
import { Loading } from "../../ui/Loading";
import { Facts, PageHeading, Section } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import { Block } from "./Block";
import { Picker } from "./Picker";
import { MOST_PICKS, type Pick, pickText } from "./picks";

interface Path {
  study: string;
  photo: number;
}

export function Sheet({ photo }: { photo: string }) {
  const study = useStudy();
  const path = { study: study.key, photo: Number(photo) };
  const [picks, setPicks] = useState<readonly Pick[]>([]);
  const loaded = useLoad(
    () => ok(api.GET("/api/studies/{study}/photos/{photo}/sheet", { params: { path } })),
    [photo],
  );
  const above = study.holds(...STAFF) ? { title: t.photo, href: study.url(`photos/${photo}`) } : undefined;
  const actions = loaded.data?.sheet && <Printing path={path} picks={picks} />;
  return (
    <div class="page">
      <PageHeading title={t.title} about={shell.notADevice} above={above} actions={actions} />
      <Loading of={loaded}>
        {({ sheet }) =>
          sheet ? (
            <>
              <Summary sheet={sheet} />
              {sheet.blocks.map((block) => (
                <Section key={block.key} title={block.heading}>
                  <Block block={block} />
                </Section>
              ))}
              <Picking path={path} sheet={sheet} picks={picks} onChange={setPicks} />
            </>
          ) : (
            <Hidden path={path} onRevealed={loaded.reload} />
          )
        }
      </Loading>
    </div>
  );
}

function Printing({ path, picks }: { path: Path; picks: readonly Pick[] }) {
  const query = { pick: picks.map(pickText) };
  const href = addressOf("/api/studies/{study}/photos/{photo}/sheet/printout", { path, query });
  function print() {
    // The printout runs no script, so it cannot ask for the dialog itself.
    const page = window.open(href);
    page?.addEventListener("load", () => page.print());
  }
  return (
    <>
      <a class="button" href={href} download={`sheet-${path.photo}.html`}>
        {t.save}
      </a>
      <button type="button" class="button primary" onClick={print}>
        {t.print}
      </button>
    </>
  );
}

function Summary({ sheet }: { sheet: Schemas["Sheet"] }) {
  return (
    <div class="card stack analysis-summary">
      <Facts facts={sheet.facts.map(([name = "", value]) => [name, value])} />
      {[...sheet.notes, ...(sheet.shareable ? [] : [t.unshared])].map((note) => (
        <p key={note} class="notice">
          {note}
        </p>
      ))}
    </div>
  );
}

interface PickingProps {
  path: Path;
  sheet: Schemas["Sheet"];
  picks: readonly Pick[];
  onChange: (picks: readonly Pick[]) => void;
}

function Picking({ path, sheet: { width, height }, picks, onChange }: PickingProps) {
  const measured = useLoad(async () => {
    if (picks.length === 0) return undefined;
    const params = { path, query: { pick: picks.map(pickText) } };
    return ok(api.GET("/api/studies/{study}/photos/{photo}/sheet/picks", { params }));
  }, [picks]);
  const url = (size: "screen" | "full") =>
    addressOf("/api/studies/{study}/photos/{photo}/sheet/picture", { path, query: { size } });
  const remove = (label: string, kept: readonly Pick[]) => (
    <button type="button" class="button small" disabled={picks.length === 0} onClick={() => onChange(kept)}>
      {label}
    </button>
  );
  return (
    <Section
      title={t.pick}
      about={picks.length < MOST_PICKS ? t.howToPick : t.full(MOST_PICKS)}
      actions={
        <>
          {remove(t.undo, picks.slice(0, -1))}
          {remove(t.clear, [])}
        </>
      }
    >
      <div class="analysis-stage">
        <Picker
          picture={{ url: url("screen"), fullUrl: url("full"), width, height }}
          picks={picks}
          onChange={onChange}
        />
      </div>
      <Problem error={measured.error} onRetry={measured.reload} />
      <div aria-live="polite" aria-busy={measured.loading}>
        {measured.data && <Block block={measured.data.block} />}
      </div>
    </Section>
  );
}

function Hidden({ path, onRevealed }: { path: Path; onRevealed: () => void }) {
  const reveal = () =>
    ok(api.POST("/api/studies/{study}/photos/{photo}/sheet/reveal", { params: { path } })).then(onRevealed);
  return (
    <div class="empty">
      <h2>{t.hidden}</h2>
      <p>{t.hiddenWhy}</p>
      <ConfirmButton label={t.reveal} title={t.reveal} danger act={reveal}>
        <p>{t.revealWhy}</p>
      </ConfirmButton>
    </div>
  );
}
