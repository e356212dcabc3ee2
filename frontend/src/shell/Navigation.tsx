import { useLocation } from "preact-iso";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import type { Schemas } from "../api";
import { t } from "../i18n/shell";
import { Menu } from "../ui/Menu";
import { holds, ROLES, studyUrl } from "./roles";
import { STUDY_ROUTES } from "./routes";

interface Link {
  href: string;
  title: string;
  current: boolean;
}

function linksOf(study: Schemas["Membership"], here: string): Link[] {
  return STUDY_ROUTES.filter(({ nav, roles = ROLES }) => nav && holds(study, nav === true ? roles : nav)).map(
    ({ path, title }) => {
      const href = studyUrl(study.key, path);
      return { href, title: title(), current: here === href || (!!path && here.startsWith(`${href}/`)) };
    },
  );
}

/** The screens that the user's roles open. Those that do not fit on the line go into a menu. */
export function Navigation({ study }: { study: Schemas["Membership"] | undefined }) {
  const { path } = useLocation();
  const links = study ? linksOf(study, path) : [];
  const bar = useRef<HTMLElement>(null);
  const [fitting, setFitting] = useState(Infinity);
  const titles = links.map((link) => link.title).join();
  useLayoutEffect(() => {
    const element = bar.current;
    if (!element) return undefined;
    const observer = new ResizeObserver(() => setFitting(countFitting(element)));
    observer.observe(element);
    return () => observer.disconnect();
  }, [titles]);

  const anchor = ({ href, title, current }: Link, hidden = false) => (
    <a key={href} href={href} aria-current={current && "page"} class={hidden ? "shell-spare" : undefined}>
      {title}
    </a>
  );
  const rest = links.slice(fitting);
  const label = fitting > 0 ? t.more : (rest.find((link) => link.current)?.title ?? t.menu);
  return (
    <nav ref={bar} class="shell-nav" aria-label={t.navigation}>
      {links.map((link, index) => anchor(link, index >= fitting))}
      {rest.length > 0 && (
        <Menu label={label} class={rest.some((link) => link.current) ? "shell-current" : ""} end>
          {rest.map((link) => anchor(link))}
        </Menu>
      )}
    </nav>
  );
}

const ROOM_FOR_MENU = 92;
/** A line that holds fewer links than this is clearer as one menu. */
const FEWEST_BESIDE_MENU = 3;

function countFitting(bar: HTMLElement): number {
  let used = 0;
  const ends = [...bar.querySelectorAll<HTMLElement>(":scope > a")].map((link) => (used += link.offsetWidth));
  if (used <= bar.clientWidth) return Infinity;
  const count = ends.filter((end) => end + ROOM_FOR_MENU <= bar.clientWidth).length;
  return count < FEWEST_BESIDE_MENU ? 0 : count;
}
