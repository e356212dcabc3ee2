import { addressOf, api, ok, type Schemas } from "../../api";
import { formatNumber, formatTime, nameIn } from "../../i18n";
import { t } from "../../i18n/audit";
import { useStudy } from "../../shell";
import { useFilters } from "../../ui/filters";
import { FilterSelect } from "../../ui/FilterSelect";
import { Loading } from "../../ui/Loading";
import { useLongList } from "../../ui/longList";
import { NoMatch } from "../../ui/NoMatch";
import { PAGE_SIZE, Pager } from "../../ui/Pager";
import { SearchBox } from "../../ui/SearchBox";
import { PageHeading, Table } from "../../ui/Section";
import "./audit.css";

const DEEDS = ["viewed", "changed", "exported"] as const;
/** The names in a subject that have a page of their own. */
const PAGES: Partial<Record<string, string>> = {
  patient: "patients",
  photo: "photos",
  model: "models",
  job: "jobs",
};

export function Audit() {
  const study = useStudy();
  const filters = useFilters(["person", "deed", "action", "patient", "photo", "since", "until"]);
  const { values } = filters;
  const path = { study: study.key };
  const query = {
    person: values.person,
    action: values.action,
    patient: values.patient,
    deed: DEEDS.find((deed) => deed === values.deed),
    photo: Number(values.photo.replace("#", "")) || undefined,
    since: values.since || undefined,
    until: values.until || undefined,
  };
  const log = useLongList(
    (paging) =>
      ok(api.GET("/api/studies/{study}/audit", { params: { path, query: { ...query, ...paging } } })),
    { page: filters.page, page_size: PAGE_SIZE },
    [JSON.stringify(query)],
  );
  const table = addressOf("/api/studies/{study}/audit/table", { path, query });
  const found = log.error ? undefined : log.data;
  const download = found && found.count > 0 && (
    <a class="button" href={table}>
      {t.download}
    </a>
  );
  return (
    <div class="page">
      <PageHeading title={t.title} about={t.about} actions={download} />
      <div class="stack">
        {study.blind_as.length > 0 && <p class="notice">{t.blind}</p>}
        <div class="row audit-filters">
          {(["patient", "photo", "person"] as const).map((name) => (
            <SearchBox
              key={name}
              label={t.search[name]}
              value={values[name]}
              onSearch={(text) => filters.set({ [name]: text.trim() })}
            />
          ))}
          <FilterSelect
            label={t.deed}
            any={t.anyDeed}
            options={DEEDS.map((deed) => [deed, t.deeds[deed]])}
            value={values.deed}
            onChange={(deed) => filters.set({ deed })}
          />
          <FilterSelect
            label={t.what}
            any={t.anyAction}
            options={Object.entries(t.actions)}
            value={values.action}
            onChange={(action) => filters.set({ action })}
          />
          {(["since", "until"] as const).map((name) => (
            <label key={name} class="row">
              <span class="muted">{t[name]}</span>
              <input
                type="date"
                value={values[name]}
                onChange={(event) => filters.set({ [name]: event.currentTarget.value })}
              />
            </label>
          ))}
          <span class="muted" role="status">
            {found && log.count !== undefined && t.count(log.count)}
          </span>
        </div>
        <Loading of={log}>
          {({ count, results }) =>
            log.error ? null : count === 0 ? (
              <NoMatch words={t} onClear={filters.clear} />
            ) : (
              <>
                <div class="card">
                  <Table label={t.title} headings={[t.when, t.who, t.what, t.subject]}>
                    {results.map((entry, index) => (
                      <Entry key={index} entry={entry} />
                    ))}
                  </Table>
                </div>
                <Pager {...log.pages} />
              </>
            )
          }
        </Loading>
      </div>
    </div>
  );
}

function Entry({ entry: { at, person, action, subject } }: { entry: Schemas["AuditEntry"] }) {
  return (
    <tr class="audit-entry">
      <td title={at}>{formatTime(at)}</td>
      <td>{person ?? <span class="muted">{t.nobody}</span>}</td>
      <td title={action}>{nameIn(t.actions, action)}</td>
      <td>
        <div class="row">
          {Object.entries(subject).map(([name, value]) => (
            <span key={name}>
              <span class="muted">{nameIn(t.things, name)}</span> <Value name={name} value={value} />
            </span>
          ))}
        </div>
      </td>
    </tr>
  );
}

function Value({ name, value }: { name: string; value: unknown }) {
  const study = useStudy();
  if (Array.isArray(value)) {
    const shown = value.map((one: unknown) => (typeof one === "number" ? `#${one}` : String(one)));
    return <>{shown.join(", ") || "–"}</>;
  }
  if (typeof value === "boolean") return <>{value ? t.yes : t.no}</>;
  if (typeof value !== "number") return <>{typeof value === "string" ? value : JSON.stringify(value)}</>;
  // A number under a plural is a count, and any other is an id.
  if (name.endsWith("s")) return <>{formatNumber(value)}</>;
  const page = PAGES[name];
  return page ? <a href={study.url(`${page}/${value}`)}>{`#${value}`}</a> : <>{`#${value}`}</>;
}
