import { LocationProvider, useLocation } from "preact-iso";
import { useEffect, useLayoutEffect } from "preact/hooks";

import { type Schemas, signedOut, useLoad, watchActivity } from "../api";
import { Entrance } from "../screens/account/Entrance";
import { FirstAccount } from "../screens/account/FirstAccount";
import { Join } from "../screens/account/Join";
import { Reset } from "../screens/account/Reset";
import { SignIn } from "../screens/account/SignIn";
import { Waiting } from "../ui/Loading";
import { preference } from "../ui/preference";
import { Problem } from "../ui/Status";
import { NotFound } from "./DeadEnds";
import { Frame } from "./Frame";
import { landingUrl } from "./roles";
import { screenAt } from "./routes";
import { fetchScreen, Screen } from "./Screen";
import { currentUser, refreshSession, session } from "./session";
import "./shell.css";
import { StudyScreens } from "./StudyScreens";

/** Links to the API (its docs, downloads, pictures) are the browser's to follow. */
const OWN_LINKS = /^(?!\/api\/)/;

const lastStudy = preference("study", "");

export function App() {
  return (
    <LocationProvider scope={OWN_LINKS}>
      <Gate />
    </LocationProvider>
  );
}

/** Sign-in takes the place of a screen and leaves the address alone, so the user comes back to it. */
function Gate() {
  const { path } = useLocation();
  const first = useLoad(refreshSession, []);
  useLayoutEffect(() => {
    // The screen's code need not wait for the session and the study's questions.
    const { found } = screenAt(path);
    if (found) fetchScreen(found.route);
  }, [path]);
  useEffect(() => {
    // Meanwhile another tab may have signed in as someone else, or a lead changed one's roles.
    const check = () => void (document.hidden || refreshSession().catch(() => undefined));
    document.addEventListener("visibilitychange", check);
    return () => document.removeEventListener("visibilitychange", check);
  }, []);

  if (!session.value) {
    if (!first.error) return <Waiting />;
    return (
      <Entrance>
        <Problem error={first.error} onRetry={first.reload} />
      </Entrance>
    );
  }
  const [, area, secret = ""] = path.split("/");
  // Chat programs encode the colons of a signed secret.
  if (area === "setup") return <FirstAccount secret={secret.replace(/%3A/gi, ":")} />;
  if (area === "join") return <Join secret={secret} />;
  if (area === "reset") return <Reset secret={secret} />;
  const user = currentUser();
  return user ? <Inside key={user.id} user={user} studies={session.value.studies} /> : <SignIn />;
}

function Inside({ user, studies }: { user: Schemas["Account"]; studies: Schemas["Membership"][] }) {
  const { path, route } = useLocation();
  const { key, found } = screenAt(path);
  const study = studies.find((one) => encodeURIComponent(one.key) === key);
  const usual = studies.find((one) => one.key === lastStudy.peek()) ?? studies[0];
  useLayoutEffect(() => {
    if (study) lastStudy.value = study.key;
    if (path === "/") route(usual ? landingUrl(usual) : "/studies", true);
  }, [study, usual, path, route]);
  useEffect(() => {
    // The server decides, since the person may be at work in another tab. Without it, hide the screen.
    const ask = () => void refreshSession().catch(() => (signedOut.value = true));
    const over = new AbortController();
    watchActivity(user.idle_seconds, ask, over.signal);
    return () => over.abort();
  }, [user.idle_seconds]);

  return (
    <Frame user={user} studies={studies} study={study ?? usual}>
      {study ? (
        <StudyScreens key={study.key} study={study} user={user} path={path} found={found} />
      ) : found && key === undefined ? (
        <Screen key={path} match={found} />
      ) : (
        path !== "/" && <NotFound />
      )}
    </Frame>
  );
}
