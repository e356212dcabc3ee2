import { useLocation } from "preact-iso";
import { useState } from "preact/hooks";

import { api, type Loaded, ok, type Schemas, useAction, useLoad } from "../../api";
import { formatNumber, formatTime } from "../../i18n";
import { t as models } from "../../i18n/models";
import { t } from "../../i18n/protocols";
import { t as shell } from "../../i18n/shell";
import { useStudy, useTitle } from "../../shell";
import { Check, SelectField, TextField } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { Facts, PageHeading, Section } from "../../ui/Section";
import { Problem, Spinner } from "../../ui/Status";
import { LeftOut } from "../models/Datasets";
import { Classes, Inputs, type Use } from "./Mapping";
import { type NameOf, partName, type Protocol, useNames, useProtocols } from "./runs";

type Preview = Schemas["RunPreview"];

const BUDGETS = ["quick", "standard", "full"] as const;
const LARGEST_SEED = 2 ** 31 - 1;

export function NewRun({ protocol: name }: { protocol: string }) {
  const protocols = useProtocols();
  const protocol = protocols.data?.find((one) => one.name === name);
  useTitle(protocol?.title);
  return (
    <div class="page narrow">
      <PageHeading
        title={protocol?.title ?? t.setUp}
        about={protocol?.about}
        above={{ title: shell.screens.protocols, href: useStudy().url("protocols") }}
      />
      <Loading of={protocols}>
        {() =>
          protocol ? <OrderForm protocol={protocol} /> : <p class="notice warning">{t.unknown(name)}</p>
        }
      </Loading>
    </div>
  );
}

function OrderForm({ protocol }: { protocol: Protocol }) {
  const study = useStudy();
  const { route } = useLocation();
  const nameOf = useNames();
  const [dataset, setDataset] = useState("");
  const [use, setUse] = useState<Use>({});
  const [budget, setBudget] = useState<(typeof BUDGETS)[number]>("quick");
  const [seed, setSeed] = useState("0");
  const params = { path: { study: study.key } };
  const order = { protocol: protocol.name, use, budget, dataset: dataset ? Number(dataset) : null };
  const preview = useLoad(
    () => ok(api.POST("/api/studies/{study}/runs/preview", { params, body: order })),
    [use, budget, dataset],
  );
  const start = useAction(async () => {
    const body = { ...order, seed: Number(seed) };
    const run = await ok(api.POST("/api/studies/{study}/runs", { params, body }));
    route(study.url(`protocols/runs/${run.id}`));
  });
  const blocked = !preview.data || (!preview.loading && preview.data.problems.length > 0);
  const mapping = preview.data && { protocol, preview: preview.data, use, nameOf, onChange: setUse };
  function choose(id: string) {
    setDataset(id);
    setUse({});
  }
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        start.run();
      }}
    >
      <Section title={t.data}>
        <DatasetField protocol={protocol} nameOf={nameOf} value={dataset} onChange={choose} />
        {mapping && <Inputs {...mapping} />}
        {mapping && <Classes {...mapping} />}
      </Section>
      <Section title={t.effort}>
        <fieldset class="form-group">
          <legend>{models.budget}</legend>
          {BUDGETS.map((one) => (
            <Check
              key={one}
              group="budget"
              label={models.budgets[one]}
              hint={protocol.plans[one]?.cut ?? t.papersOwn}
              value={one === budget}
              onChange={() => setBudget(one)}
            />
          ))}
        </fieldset>
        <div class="form-columns">
          {protocol.settings.map(({ name, about, choices }) => (
            <SelectField
              key={name}
              label={partName(name)}
              hint={about}
              options={[["", t.byBudget], ...choices.map((choice) => [choice, choice] as const)]}
              value={use[name] ?? ""}
              onChange={(choice) => setUse({ ...use, [name]: choice })}
            />
          ))}
          <TextField
            label={t.seed}
            hint={t.seedHint}
            type="number"
            min={0}
            max={LARGEST_SEED}
            required
            value={seed}
            onChange={setSeed}
          />
        </div>
      </Section>
      <Beforehand preview={preview} unclear={preview.data && unclearInput(protocol, preview.data)} />
      <Problem error={start.error} />
      <div class="row">
        <button class="button primary" disabled={blocked} aria-disabled={start.busy}>
          {start.busy && <Spinner />}
          {t.start}
        </button>
      </div>
    </form>
  );
}

interface DatasetProps {
  protocol: Protocol;
  nameOf: NameOf;
  value: string;
  onChange: (dataset: string) => void;
}

/** Offers the newest datasets whose target is of the protocol's kind. */
function DatasetField({ protocol, nameOf, value, onChange }: DatasetProps) {
  const study = useStudy();

  const datasets = useLoad(
    () => ok(api.GET("/api/studies/{study}/datasets", { params: { path: { study: study.key } } })),
    [],
  );
  const wanted = protocol.inputs[0];
  const offered = (datasets.data?.results ?? []).filter(({ target, withdrawn_photos }) => {
    const kind = study.questions.find(({ key }) => key === target)?.kind;
    return !withdrawn_photos && (kind ? kind === wanted?.kind : wanted?.attribute);
  });
  const named = offered.map(
    ({ id, target, photos, created_at }) =>
      [String(id), t.datasetNamed(id, nameOf(target), photos, formatTime(created_at))] as const,
  );
  return (
    <SelectField
      label={t.dataset}
      options={[["", t.freezeNow], ...named]}
      value={value}
      onChange={onChange}
    />
  );
}

/** The first input that could be several things. The server would name them by their keys. */
function unclearInput({ inputs }: Protocol, { use, candidates }: Preview): string | undefined {
  const open = inputs.find(({ name, optional }) => !optional && !(name in use));
  return open && (candidates[open.name]?.length ?? 0) > 1 ? open.name : undefined;
}

function Beforehand({ preview, unclear }: { preview: Loaded<Preview>; unclear?: string }) {
  return (
    <Section title={t.beforehand}>
      <div class="stack" role="status" aria-busy={preview.loading}>
        <Loading of={preview}>
          {({ problems, notes, size, workers }) => (
            <>
              {(unclear ? [t.chooseInput(partName(unclear))] : problems).map((problem) => (
                <p key={problem} class="notice danger">
                  {problem}
                </p>
              ))}
              {size && (
                <Facts
                  facts={[
                    [t.inFolds, formatNumber(size.patients)],
                    [t.forTest, formatNumber(size.test_patients)],
                    [t.standIns, formatNumber(size.stand_ins)],
                    [t.leftOut, size.left_out.length > 0 ? <LeftOut dataset={size} /> : formatNumber(0)],
                  ]}
                />
              )}
              {[...notes, ...(workers === 0 ? [t.noWorker] : [])].map((note) => (
                <p key={note} class="notice warning">
                  {note}
                </p>
              ))}
              {problems.length === 0 && <p class="notice accent">{size?.estimate}</p>}
            </>
          )}
        </Loading>
      </div>
    </Section>
  );
}
