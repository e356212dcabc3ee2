import { useState } from "preact/hooks";

import { addressOf, api, type Loaded, ok, type Schemas, useLoad } from "../../api";
import type { operations } from "../../api/schema";
import { formatNumber, localized } from "../../i18n";
import { t } from "../../i18n/export";
import { useStudy } from "../../shell";
import { Check, RadioCards, SelectField } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { Facts, PageHeading, Section } from "../../ui/Section";
import { optionsIn } from "../../ui/Select";
import { nameOf } from "../patients/attributes";
import { FeatureTable } from "../sheet/FeatureTable";

type Summary = Schemas["ExportSummary"];
type Order = Required<NonNullable<operations["getExport"]["parameters"]["query"]>>;

const NAMES_SHOWN = 60;
const WITHOUT_PHOTOS: readonly Order["format"][] = ["csv", "xlsx", "json"];
const USUAL: Order = {
  format: "folder",
  readings: false,
  question: "",
  photos: true,
  identified: false,
  jpeg: false,
};

export function Export() {
  const study = useStudy().key;
  const [order, setOrder] = useState(USUAL);
  const { format, readings, question } = order;
  const summary = useLoad(
    () =>
      ok(
        api.GET("/api/studies/{study}/export/summary", {
          params: { path: { study }, query: { format, readings, question } },
        }),
      ),
    [study, format, readings, question],
  );
  return (
    <div class="page narrow">
      <PageHeading title={t.title} about={t.about} />
      <Choices order={order} onChange={(changes) => setOrder({ ...order, ...changes })} />
      <Contents summary={summary} order={order} />
      {summary.data && <LeftOut patients={summary.data.left_out} />}
      {Boolean(summary.data?.patients) && <FeatureTable />}
    </div>
  );
}

function Choices({ order, onChange }: { order: Order; onChange: (changes: Partial<Order>) => void }) {
  const study = useStudy();
  const hasPhotos = !WITHOUT_PHOTOS.includes(order.format);
  const option = (name: "photos" | "jpeg" | "identified") => (
    <Check
      label={t.options[name]}
      hint={t.optionHints[name]}
      value={order[name]}
      onChange={(on) => onChange({ [name]: on })}
    />
  );
  return (
    <Section title={t.what}>
      <RadioCards
        label={t.labels}
        keys={["final", "readings"]}
        names={t.kinds}
        hints={t.kindHints}
        value={order.readings ? "readings" : "final"}
        onChange={(kind) => onChange({ readings: kind === "readings" })}
      />
      <div class="form-columns">
        <SelectField
          label={t.format}
          hint={t.formatHints[order.format]}
          options={optionsIn(t.formats)}
          value={order.format}
          onChange={(format) => onChange({ format })}
        />
        <SelectField
          label={t.question}
          hint={t.questionHint}
          options={[
            ["", t.everyQuestion],
            ...study.questions.map((one) => [one.key, localized(one)] as const),
          ]}
          value={order.question}
          onChange={(question) => onChange({ question })}
        />
      </div>
      {hasPhotos && option("photos")}
      {hasPhotos && order.photos && option("jpeg")}
      {study.holds("lead") && option("identified")}
    </Section>
  );
}

function Contents({ summary, order }: { summary: Loaded<Summary>; order: Order }) {
  const study = useStudy().key;
  const [started, setStarted] = useState<Order>();

  return (
    <Section title={t.holds} about={t.holdsAbout}>
      <Loading of={summary}>
        {({ patients, photos, labels, notes, obstacle }) => (
          <>
            <Facts
              facts={[
                [t.patients, formatNumber(patients)],
                [t.photos, formatNumber(photos)],
                [t.kinds[order.readings ? "readings" : "final"], formatNumber(labels)],
              ]}
            />
            {notes.map((note) => (
              <p key={note} class="notice">
                {note}
              </p>
            ))}
            {obstacle ? (
              <p class="notice warning">{obstacle}</p>
            ) : (
              <div class="row">
                <a
                  class="button primary"
                  href={addressOf("/api/studies/{study}/export", { path: { study }, query: order })}
                  download
                  onClick={() => setStarted(order)}
                >
                  {t.downloads[order.format === "xlsx" || order.format === "json" ? order.format : "zip"]}
                </a>
                <span class="muted" role="status">
                  {started === order && t.started}
                </span>
              </div>
            )}
          </>
        )}
      </Loading>
    </Section>
  );
}

function LeftOut({ patients }: { patients: Summary["left_out"] }) {
  const study = useStudy();
  if (patients.length === 0) return <Section title={t.leftOut} about={t.nobodyLeftOut} />;
  const list = (
    <a class="button" href={study.url("patients?lacks=share")}>
      {t.toPatients}
    </a>
  );
  return (
    <Section title={t.leftOut} about={t.leftOutAbout(patients.length)} actions={list}>
      <p class="row">
        {patients.slice(0, NAMES_SHOWN).map((patient) => (
          <span key={patient.id} class="badge">
            {nameOf(patient)}
          </span>
        ))}
        {patients.length > NAMES_SHOWN && t.andMore(patients.length - NAMES_SHOWN)}
      </p>
    </Section>
  );
}
