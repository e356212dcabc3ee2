import { useLocation } from "preact-iso";
import { useEffect, useMemo } from "preact/hooks";

import { download } from "../../editor";
import { t } from "../../i18n/reading";
import { IdleView } from "./IdleView";
import { pictureOf } from "./server";
import { SheetView } from "./SheetView";
import { Tab } from "./tab";
import { useDesk } from "./useDesk";

export interface ReaderProps {
  study: string;
  /** The id of whoever is signed in. */
  user: string;
}

/** Photo after photo, with every question that this reader answers. It fills its parent. */
export function ReadingRoom({ study, user }: ReaderProps) {
  const tab = useMemo(() => new Tab(`glossa.reading/${user}/${study}`), [study, user]);
  useEffect(() => () => tab.close(), [tab]);
  if (!tab.elsewhere.value) return <Sitting key={tab.name} study={study} user={user} tab={tab} />;
  return (
    <div class="empty reading-rest" role="alert">
      <h1>{t.otherTab}</h1>
      <p>{t.otherTabHint}</p>
      <button type="button" class="button primary" onClick={() => tab.takeOver()}>
        {t.readHere}
      </button>
    </div>
  );
}

function Sitting({ study, user, tab }: ReaderProps & { tab: Tab }) {
  const desk = useDesk(study, user, tab);

  const { query, path, route } = useLocation();
  const wanted = query.assignment;
  useEffect(() => {
    if (wanted === undefined) return;
    desk.recall(wanted);
    route(path, true);
  }, [desk, wanted, path, route]);

  const upcoming = desk.upcoming.value;
  useEffect(() => {
    for (const assignment of upcoming) download(pictureOf(study, assignment).url);
  }, [study, upcoming]);

  const sheet = desk.sheet.value;
  return sheet ? (
    <SheetView study={study} desk={desk} sheet={sheet} />
  ) : (
    <IdleView study={study} desk={desk} />
  );
}
