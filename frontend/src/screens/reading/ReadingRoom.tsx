import "./reading.css";

import { useEffect, useMemo } from "preact/hooks";

import { download } from "../../editor";
import { t } from "../../i18n/reading";
import { useStudy } from "../../shell";
import { IdleView } from "./IdleView";
import { pictureOf } from "./server";
import { SheetView } from "./SheetView";
import { Tab } from "./tab";
import { useDesk } from "./useDesk";

/** Photo after photo, with every question that this reader answers. It fills its parent. */
export function ReadingRoom() {
  const { key, user } = useStudy();
  const tab = useMemo(() => new Tab(`glossa.reading/${user.id}/${key}`), [key, user.id]);
  useEffect(() => () => tab.close(), [tab]);
  if (!tab.elsewhere.value) return <Sitting key={tab.name} tab={tab} />;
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

function Sitting({ tab }: { tab: Tab }) {
  const study = useStudy().key;
  const desk = useDesk(tab);

  const upcoming = desk.upcoming.value;
  useEffect(() => {
    for (const assignment of upcoming) download(pictureOf(study, assignment).url);
  }, [study, upcoming]);

  const sheet = desk.sheet.value;
  return sheet ? <SheetView desk={desk} sheet={sheet} /> : <IdleView desk={desk} />;
}
