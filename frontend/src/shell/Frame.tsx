import type { ComponentChildren } from "preact";
import { useLocation } from "preact-iso";
import { useLayoutEffect, useRef } from "preact/hooks";

import { type Schemas, useAction } from "../api";
import { t } from "../i18n/shell";
import { Icon } from "../ui/Icon";
import { LanguageSwitch } from "../ui/LanguageSwitch";
import { Menu } from "../ui/Menu";
import { Problem } from "../ui/Status";
import { Navigation } from "./Navigation";
import { landingUrl, roleList } from "./roles";
import { signOut } from "./session";

interface Props {
  user: Schemas["Account"];
  studies: Schemas["Membership"][];
  study: Schemas["Membership"] | undefined;
  children: ComponentChildren;
}

/** The header, and the scrolling area under it. */
export function Frame({ user, studies, study, children }: Props) {
  const { path } = useLocation();
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    // A new screen starts at its top, and Tab goes on from there instead of from the link just followed.
    main.current?.scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus();
  }, [path]);
  return (
    <div class="shell">
      <header class="shell-header">
        <button type="button" class="button shell-skip" onClick={() => main.current?.focus()}>
          {t.skip}
        </button>
        <StudyMenu studies={studies} study={study} />
        {study?.synthetic && (
          <span class="badge warning" title={t.syntheticWhy}>
            {t.synthetic}
          </span>
        )}
        <Navigation study={study} />
        <span class="shell-roomy">
          <LanguageSwitch />
        </span>
        <AccountMenu user={user} study={study} />
      </header>
      <main ref={main} class="shell-main" tabIndex={-1}>
        {children}
      </main>
    </div>
  );
}

function StudyMenu({ studies, study }: Pick<Props, "studies" | "study">) {
  const label = (
    <>
      <img class="shell-logo" src={`${import.meta.env.BASE_URL}icon.svg`} alt="" />
      <span class="shell-name">{study?.title ?? t.product}</span>
    </>
  );
  return (
    <Menu class="shell-study" label={label}>
      {studies.map((one) => (
        <a key={one.key} href={landingUrl(one)} aria-current={one === study}>
          {one.title}
          {one.synthetic && <span class="badge warning">{t.synthetic}</span>}
        </a>
      ))}
      {studies.length > 0 && <hr />}
      <a href="/studies">{t.allStudies}</a>
    </Menu>
  );
}

function AccountMenu({ user, study }: Pick<Props, "user" | "study">) {
  const leave = useAction(() => signOut());
  const label = (
    <>
      <Icon path="M12 12a4 4 0 1 0 0-8 4 4 0 0 0 0 8zM4.5 20a7.5 5.5 0 0 1 15 0" />
      <span class="shell-name">{user.username}</span>
    </>
  );
  return (
    <Menu class="shell-account" label={label} name={t.accountOf(user.username)} end>
      <p>
        <strong>{user.username}</strong>
        {study && <span class="hint">{roleList(study.roles)}</span>}
      </p>
      <hr />
      <a href="/account">{t.screens.account}</a>
      {user.administrator && <a href="/operations">{t.screens.operations}</a>}
      <span class="shell-cramped">
        <LanguageSwitch />
      </span>
      <button type="button" onClick={() => leave.run()}>
        {t.signOut}
      </button>
      <Problem error={leave.error} />
      <hr />
      <p class="hint">{t.notADevice}</p>
    </Menu>
  );
}
