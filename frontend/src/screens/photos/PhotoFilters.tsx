import { localized } from "../../i18n";
import { t as labels } from "../../i18n/labels";
import { t } from "../../i18n/photos";
import { useStudy } from "../../shell";
import type { Filters } from "../../ui/filters";
import { FilterSelect } from "../../ui/FilterSelect";
import { SearchBox } from "../../ui/SearchBox";
import { STATUSES } from "../cases/CaseStatus";
import { QuestionFilter } from "../cases/QuestionFilter";

export const FILTERS = ["search", "question", "status", "choice", "split", "lacks", "patient"] as const;

export function PhotoFilters({
  filters: { values, set, active, clear },
}: {
  filters: Filters<(typeof FILTERS)[number]>;
}) {
  const study = useStudy();
  const options = study.questions.find(({ key }) => key === values.question)?.options ?? [];
  return (
    <div class="stack tight">
      <div class="row photos-filters" role="search" aria-label={t.filters}>
        <SearchBox label={t.search} value={values.search} onSearch={(search) => set({ search })} />
        <QuestionFilter
          questions={study.questions}
          value={values.question}
          onChange={(question) => set({ question, choice: "" })}
        />
        {options.length > 0 && (
          <FilterSelect
            label={t.choice}
            any={t.anyChoice}
            options={options.map((option) => [option.key, localized(option)])}
            value={values.choice}
            onChange={(choice) => set({ choice, status: "" })}
          />
        )}
        <FilterSelect
          label={t.status}
          any={t.anyStatus}
          options={STATUSES.map((status) => [status, labels.statuses[status]])}
          value={values.status}
          onChange={(status) => set({ status, choice: "" })}
        />
        <FilterSelect
          label={t.split}
          any={t.anySplit}
          options={Object.entries(t.splits)}
          value={values.split}
          onChange={(split) => set({ split })}
        />
        <FilterSelect
          label={t.lacks}
          any={t.anyConsent}
          options={Object.entries(t.lacking)}
          value={values.lacks}
          onChange={(lacks) => set({ lacks })}
        />
        {values.patient && <span class="badge accent">{t.onePatient}</span>}
        {active && (
          <button type="button" class="button quiet" onClick={clear}>
            {t.clear}
          </button>
        )}
      </div>
      {active && study.blind_as.length > 0 && <p class="hint">{t.blindFilter}</p>}
    </div>
  );
}
