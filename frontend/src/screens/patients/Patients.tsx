import { useState } from "preact/hooks";

import { api, ok, type Schemas, useAction } from "../../api";
import { t as consent } from "../../i18n/consent";
import { t } from "../../i18n/patients";
import { t as withdrawal } from "../../i18n/withdrawal";
import { useStudy } from "../../shell";
import { ActionButton } from "../../ui/ActionButton";
import { useFilters } from "../../ui/filters";
import { FilterSelect } from "../../ui/FilterSelect";
import { Loading } from "../../ui/Loading";
import { firstRows, type Paging, useLongList } from "../../ui/longList";
import { NoMatch } from "../../ui/NoMatch";
import { PAGE_SIZE, Pager } from "../../ui/Pager";
import { SearchBox } from "../../ui/SearchBox";
import { PageHeading } from "../../ui/Section";
import { Problem, Spinner } from "../../ui/Status";
import { useAttributes } from "./attributes";
import { ConsentButtons, type Recorded, RecordedNotice } from "./ConsentButtons";
import { NewPatient } from "./NewPatient";
import "./patients.css";
import { PatientTable, type Selection } from "./PatientTable";
import { PURPOSES } from "./statement";

type Patient = Schemas["Patient"];

/** A selection outlasts paging and searching, so that one can gather patients from a pile of forms. */
function useSelection(): Selection & { all: Patient[] } {
  const [chosen, setChosen] = useState(new Map<number, Patient>());
  return {
    all: [...chosen.values()],
    has: (patient) => chosen.has(patient.id),
    set: (patients, selected) =>
      setChosen((before) => {
        const after = new Map(before);
        for (const patient of patients) {
          if (selected) after.set(patient.id, patient);
          else after.delete(patient.id);
        }
        return after;
      }),
  };
}

export function Patients() {
  const study = useStudy();
  const filters = useFilters(["search", "lacks"]);
  const { search } = filters.values;
  const lacks = PURPOSES.find((purpose) => purpose === filters.values.lacks);
  const pageOf = (paging: Paging) =>
    ok(
      api.GET("/api/studies/{study}/patients", {
        params: { path: { study: study.key }, query: { search, lacks, ...paging } },
      }),
    );
  const patients = useLongList(pageOf, { page: filters.page, page_size: PAGE_SIZE }, [search, lacks]);
  const attributes = useAttributes();
  const selection = useSelection();
  const [adding, setAdding] = useState(false);
  const [recorded, setRecorded] = useState<Recorded>();
  const selectAll = useAction(async () => {
    const { results } = await firstRows((paging) => pageOf({ ...paging, counted: false }));
    selection.set(results, true);
  });
  function onRecorded(outcome: Recorded) {
    setRecorded(outcome);
    selection.set(selection.all, false);
    patients.reload();
  }

  const enrolls = study.holds("coordinator");
  const keeps = study.holds("lead", "coordinator");
  const { count } = patients;
  const actions = (
    <>
      {keeps && (
        <>
          <a class="button quiet" href={study.url("erasures")}>
            {withdrawal.erasures}
          </a>
          <a class="button" href={study.url("upload/consent")}>
            {withdrawal.table}
          </a>
          <a class="button" href={study.url("upload/patients")}>
            {t.importTable}
          </a>
        </>
      )}
      {enrolls && (
        <button type="button" class="button primary" onClick={() => setAdding(true)}>
          {t.add}
        </button>
      )}
    </>
  );
  return (
    <div class="page">
      <PageHeading title={t.title} actions={actions} />
      <div class="stack">
        <div class="row">
          <SearchBox label={t.search} value={search} onSearch={(text) => filters.set({ search: text })} />
          <FilterSelect
            label={consent.consent}
            any={t.anyConsent}
            options={PURPOSES.map((purpose) => [purpose, consent.lacks(consent.purposes[purpose])])}
            value={lacks ?? ""}
            onChange={(purpose) => filters.set({ lacks: purpose })}
          />
          <span class="muted" role="status">
            {count !== undefined && t.count(count)}
          </span>
          {patients.data && patients.loading && <Spinner />}
        </div>
        <RecordedNotice recorded={recorded} />
        <Problem error={attributes.error} onRetry={attributes.reload} />
        <Loading of={patients}>
          {({ results }) =>
            count === 0 ? (
              <Nobody onClear={filters.active ? filters.clear : undefined} />
            ) : (
              <PatientTable
                patients={results}
                attributes={attributes.data ?? []}
                selection={keeps ? selection : undefined}
              />
            )
          }
        </Loading>
        {patients.data && <Pager {...patients.pages} />}
        {selection.all.length > 0 && (
          <div class="card row patient-bar">
            <strong role="status">{t.selected(selection.all.length)}</strong>
            {count !== undefined && count > selection.all.length && (
              <ActionButton action={selectAll} label={t.selectAll(count)} look="quiet" />
            )}
            <button
              type="button"
              class="button quiet patient-clear"
              onClick={() => selection.set(selection.all, false)}
            >
              {t.unselect}
            </button>
            <ConsentButtons patients={selection.all} onRecorded={onRecorded} />
            <Problem error={selectAll.error} />
          </div>
        )}
      </div>
      {adding && <NewPatient attributes={attributes.data ?? []} onClose={() => setAdding(false)} />}
    </div>
  );
}

function Nobody({ onClear }: { onClear: (() => void) | undefined }) {
  const study = useStudy();
  const uploads = study.holds("lead", "coordinator");
  return onClear ? (
    <NoMatch words={t} onClear={onClear} />
  ) : (
    <div class="card empty">
      <h2>{t.none}</h2>
      <p>{uploads ? t.noneWhy : t.noneYet}</p>
      {uploads && (
        <a class="button" href={study.url("upload")}>
          {t.uploadPhotos}
        </a>
      )}
    </div>
  );
}
