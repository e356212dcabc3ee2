import { useEffect } from "preact/hooks";

import { type Question, useStudy } from "../../shell";

/** The study's questions that are still asked. */
export function useAskedQuestions(): Question[] {
  return useStudy().questions.filter(({ retired }) => !retired);
}

/** The question that the server named. One that the lead added a moment ago is fetched first. */
export function useQuestion(key: string | undefined): Question | undefined {
  const { questions, reloadQuestions } = useStudy();
  const question = questions.find((one) => one.key === key);
  const unknown = question ? undefined : key;
  useEffect(() => {
    if (unknown) reloadQuestions();
  }, [unknown, reloadQuestions]);
  return question;
}
