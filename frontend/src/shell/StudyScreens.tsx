import { useMemo } from "preact/hooks";

import { api, ok, type Schemas, useLoad } from "../api";
import { Waiting } from "../ui/Loading";
import { Problem } from "../ui/Status";
import { type CurrentStudy, type Question, StudyContext } from "./context";
import { NotAllowed, NotFound } from "./DeadEnds";
import { holds, landingUrl, studyUrl } from "./roles";
import type { Match } from "./route";
import { Screen } from "./Screen";

interface Props {
  study: Schemas["Membership"];
  user: Schemas["Account"];
  path: string;
  found: Match | undefined;
}

export function StudyScreens({ study, user, path, found }: Props) {
  const { data, error, reload } = useLoad(
    () => ok(api.GET("/api/studies/{study}/questions", { params: { path: { study: study.key } } })),
    [study.key],
  );
  const current = useMemo<CurrentStudy | undefined>(
    () =>
      data && {
        ...study,
        user,
        questions: data as Question[],
        reloadQuestions: reload,
        holds: (...roles) => holds(study, roles),
        url: (below) => studyUrl(study.key, below),
      },
    [study, user, data, reload],
  );

  if (!found) return <NotFound home={landingUrl(study)} />;
  const { roles } = found.route;
  if (roles && !holds(study, roles)) return <NotAllowed roles={roles} home={landingUrl(study)} />;
  if (!current && !error) return <Waiting />;
  if (!current) {
    return (
      <div class="page">
        <Problem error={error} onRetry={reload} />
      </div>
    );
  }
  return (
    <StudyContext.Provider value={current}>
      <Screen key={path} match={found} study={study.title} />
    </StudyContext.Provider>
  );
}
