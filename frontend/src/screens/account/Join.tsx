import { useLocation } from "preact-iso";
import { useState } from "preact/hooks";

import { api, ok, type Schemas, useAction, useLoad } from "../../api";
import { t } from "../../i18n/entrance";
import { landingUrl, roleList } from "../../shell/roles";
import { currentUser, enter, signIn, signOut } from "../../shell/session";
import { Form } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { Problem } from "../../ui/Status";
import { CredentialsForm } from "./CredentialsForm";
import { Entrance } from "./Entrance";

export function Join({ secret }: { secret: string }) {
  const offer = useLoad(() => ok(api.GET("/api/join/{secret}", { params: { path: { secret } } })), [secret]);
  return (
    <Entrance title={offer.data ? t.invitedTo(offer.data.title) : t.invitation}>
      <Loading of={offer}>{(welcome) => <Accept secret={secret} welcome={welcome} />}</Loading>
      {offer.error && <a href="/">{t.toSignIn}</a>}
    </Entrance>
  );
}

function Accept({ secret, welcome }: { secret: string; welcome: Schemas["Welcome"] }) {
  const { route, url } = useLocation();
  const [fresh, setFresh] = useState(true);
  const user = currentUser();
  async function join(account?: Schemas["CredentialsRequest"]) {
    const opened = await ok(
      api.POST("/api/join/{secret}", { params: { path: { secret } }, body: { account } }),
    );
    const study = opened.studies.find((one) => one.key === welcome.study);
    enter(opened);
    route(study ? landingUrl(study) : "/", true);
  }
  const accept = useAction(() => join());
  const leave = useAction(() => signOut(url));
  return (
    <>
      <p class="muted">{t.invitedAs(roleList(welcome.roles))}</p>
      {user ? (
        <Form action={accept} submit={t.joinAs(user.username)} />
      ) : fresh ? (
        <CredentialsForm key="new" fresh submit={t.createAndJoin} send={join} />
      ) : (
        <CredentialsForm
          submit={t.signInAndJoin}
          send={(credentials) => signIn(credentials).then(() => accept.run())}
        />
      )}
      <button type="button" class="button quiet" onClick={() => (user ? leave.run() : setFresh(!fresh))}>
        {user ? t.notMe : fresh ? t.haveAccount : t.needAccount}
      </button>
      <Problem error={leave.error} />
    </>
  );
}
