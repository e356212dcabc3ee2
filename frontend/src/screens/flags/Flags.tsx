import { useState } from "preact/hooks";

import { api, ok, type Schemas, useLoad } from "../../api";
import { formatTime } from "../../i18n";
import { t } from "../../i18n/flags";
import { t as labels } from "../../i18n/labels";
import { t as photos } from "../../i18n/photos";
import { useStudy } from "../../shell";
import { useFilters, withQuery } from "../../ui/filters";
import { FilterSelect } from "../../ui/FilterSelect";
import { Loading } from "../../ui/Loading";
import { Pager } from "../../ui/Pager";
import { PageHeading } from "../../ui/Section";
import { Tabs } from "../../ui/Tabs";
import { pictureUrl, StillPicture } from "../cases/Thumbnail";
import { Decide } from "./Decide";
import { Standing } from "./FlagBadges";
import "./flags.css";
import { Regroup } from "./Regroup";

type Photo = Schemas["Photo"];

const STATES = ["open", "kept", "excluded"] as const;
const PAGE_SIZE = 24;

const nameOf = (photo: Photo) => photo.name ?? labels.photo(photo.id);

export function Flags() {
  const study = useStudy();
  const filters = useFilters(["state", "kind", "photo"]);
  const { kind, photo } = filters.values;
  const state = STATES.find((one) => one === filters.values.state) ?? "open";
  const [ticked, setTicked] = useState<number[]>([]);
  const flagged = useLoad(() => {
    const query = {
      state: photo ? ("all" as const) : state,
      kind: (kind || undefined) as Photo["flags"][number] | undefined,
      photo: Number(photo) || undefined,
      page: filters.page,
      page_size: PAGE_SIZE,
    };
    return ok(api.GET("/api/studies/{study}/flags", { params: { path: { study: study.key }, query } }));
  }, [study.key, state, kind, photo, filters.page]);
  const shown = flagged.data?.results.map((row) => row.photo) ?? [];
  const selected = shown.filter(({ id }) => ticked.includes(id));
  const changed = () => {
    setTicked([]);
    flagged.reload();
  };
  const tabs = STATES.map((one) => ({
    label: t.states[one],
    href: withQuery(study.url("flags"), { state: one, kind }),
    current: !photo && one === state,
  }));

  return (
    <div class="page">
      <PageHeading title={t.title} about={t.about} />
      <Tabs label={t.title} tabs={tabs} />
      <div class="row">
        <FilterSelect
          label={t.kind}
          any={t.anyKind}
          options={Object.entries(t.kinds)}
          value={kind}
          onChange={(next) => filters.set({ kind: next })}
        />
        {shown.length > 1 && (
          <label class="check">
            <input
              type="checkbox"
              checked={selected.length === shown.length}
              onChange={({ currentTarget }) =>
                setTicked(currentTarget.checked ? shown.map(({ id }) => id) : [])
              }
            />
            {t.selectAll}
          </label>
        )}
        {selected.length > 0 && (
          <div class="row" role="group" aria-label={t.selected(selected.length)}>
            <strong>{t.selected(selected.length)}</strong>
            <Decide photos={selected} onDecided={changed} />
          </div>
        )}
      </div>
      <Loading of={flagged}>
        {({ count, results }) =>
          count === 0 ? (
            <div class="card empty">
              <h2>{t.none[state]}</h2>
              <p>{t.noneWhy}</p>
            </div>
          ) : (
            <>
              <ul class="flags-list" aria-busy={flagged.loading}>
                {results.map((row) => (
                  <FlagCard
                    key={row.photo.id}
                    row={row}
                    ticked={ticked.includes(row.photo.id)}
                    onTick={(on) =>
                      setTicked(on ? [...ticked, row.photo.id] : ticked.filter((id) => id !== row.photo.id))
                    }
                    onChanged={changed}
                  />
                ))}
              </ul>
              <Pager count={count} size={PAGE_SIZE} />
            </>
          )
        }
      </Loading>
    </div>
  );
}

interface CardProps {
  row: Schemas["Flagged"];
  ticked: boolean;
  onTick: (ticked: boolean) => void;
  onChanged: () => void;
}

function FlagCard({ row: { photo, twins, decisions }, ticked, onTick, onChanged }: CardProps) {
  const { patient } = photo;
  const other = twins.find((twin) => twin.patient && twin.patient.id !== patient?.id)?.patient;
  return (
    <li class={`card stack tight ${twins.length > 0 ? "flags-pair" : ""}`} aria-label={nameOf(photo)}>
      <div class="row">
        <input
          type="checkbox"
          aria-label={t.select(nameOf(photo))}
          checked={ticked}
          onChange={({ currentTarget }) => onTick(currentTarget.checked)}
        />
        <Standing photo={photo} />
      </div>
      <div class="flags-pictures">
        <Shot photo={photo} />
        {twins.map((twin) => (
          <Shot key={twin.id} photo={twin} earlier />
        ))}
      </div>
      {photo.withheld && !photo.decision && <p class="hint">{t.withheldWhy}</p>}
      {decisions.map(({ choice, reason, by, created_at }, index) => (
        <p key={created_at} class={index > 0 ? "hint" : undefined}>
          <strong>{t.decided[choice]}</strong> {reason}{" "}
          <span class="hint">{[by ?? t.commandLine, formatTime(created_at)].join(" · ")}</span>
        </p>
      ))}
      <div class="row">
        <Decide photos={[photo]} onDecided={onChanged} />
        {patient && other && (
          <Regroup
            subject={{ patient: patient.id }}
            label={t.mergeBoth}
            from={patient.code}
            to={other.code}
            onDone={onChanged}
          />
        )}
      </div>
    </li>
  );
}

function Shot({ photo, earlier }: { photo: Photo; earlier?: boolean }) {
  const study = useStudy();
  const { patient } = photo;
  const facts = [earlier && t.resembles, patient?.code, patient && photos.splits[patient.split]];
  return (
    <a class="flags-shot" href={study.url(`photos/${photo.id}`)}>
      {photo.consented ? (
        <StillPicture url={pictureUrl(study.key, photo.id, "screen")} />
      ) : (
        <div class="flags-unseen">{photos.lacking.label}</div>
      )}
      <strong>{nameOf(photo)}</strong>
      <span class="hint">{facts.filter(Boolean).join(" · ")}</span>
    </a>
  );
}
