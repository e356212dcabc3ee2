import { t } from "../i18n/shell";
import { type Role, roleList } from "./roles";
import { useDocumentTitle } from "./title";

function DeadEnd({ title, text, home = "/" }: { title: string; text: string; home?: string }) {
  useDocumentTitle(title);
  return (
    <div class="empty">
      <h1>{title}</h1>
      <p>{text}</p>
      <a class="button primary" href={home}>
        {t.backToWork}
      </a>
    </div>
  );
}

export function NotFound({ home }: { home?: string }) {
  return <DeadEnd title={t.notFound} text={t.notFoundWhy} home={home} />;
}

export function NotAllowed({ roles, home }: { roles: readonly Role[]; home: string }) {
  return <DeadEnd title={t.notAllowed} text={t.notAllowedWhy(roleList(roles))} home={home} />;
}

export function Broken() {
  return (
    <div class="empty" role="alert">
      <h1>{t.broken}</h1>
      <p>{t.brokenWhy}</p>
      <button type="button" class="button primary" onClick={() => location.reload()}>
        {t.reload}
      </button>
    </div>
  );
}
