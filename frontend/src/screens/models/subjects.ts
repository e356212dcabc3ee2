import { api, type Loaded, ok, type Schemas, useLoad, usePolling } from "../../api";
import { type Question, useStudy } from "../../shell";

export type Learning = Schemas["Learning"];

/** A row's `job` is the training under way, or else the last one if that failed: an automatic run has no witness. */
async function loadLearning(study: string): Promise<Learning[]> {
  const path = { study };
  const [rows, trainings] = await Promise.all([
    ok(api.GET("/api/studies/{study}/learning", { params: { path } })),
    ok(api.GET("/api/studies/{study}/jobs", { params: { path, query: { kind: "train", counted: false } } })),
  ]);
  return rows.map((row) => {
    const last = trainings.results.find(({ params }) => params.target === row.target);
    return { ...row, job: row.job ?? (last?.state === "failed" ? last : null) };
  });
}

/** All that the study can learn, kept fresh because training also starts with nobody pressing anything. */
export function useLearning(): Loaded<Learning[]> {
  const study = useStudy().key;
  const learning = useLoad(() => loadLearning(study), []);
  usePolling(learning, true, 15);
  return learning;
}

export type Subject = Pick<Question, "key" | "options"> & Partial<Pick<Question, "en" | "zh">>;

/** The question or patient attribute that a model answers, for its name and those of its options. */
export function useSubject(key: string): Subject {
  const study = useStudy();
  const question = study.questions.find((one) => one.key === key);
  const attributes = useLoad(async () => {
    if (question) return [];
    return ok(api.GET("/api/studies/{study}/attributes", { params: { path: { study: study.key } } }));
  }, [key]);
  return question ?? { key, options: [], ...attributes.data?.find((one) => one.key === key) };
}

export function subjectPath(key: string): string {
  return `models/of/${encodeURIComponent(key)}`;
}
