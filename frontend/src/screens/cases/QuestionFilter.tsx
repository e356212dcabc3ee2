import { localized } from "../../i18n";
import { t } from "../../i18n/labels";
import type { Question } from "../../shell";
import { FilterSelect } from "../../ui/FilterSelect";

interface Props {
  questions: readonly Question[];
  value: string;
  onChange: (key: string) => void;
}

export function QuestionFilter({ questions, ...select }: Props) {
  const options = questions.map((question) => [question.key, localized(question)] as const);
  return <FilterSelect {...select} label={t.question} any={t.everyQuestion} options={options} />;
}
