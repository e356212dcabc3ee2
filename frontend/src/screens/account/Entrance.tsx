import type { ComponentChildren } from "preact";

import { t } from "../../i18n/shell";
import { useDocumentTitle } from "../../shell/title";
import { LanguageSwitch } from "../../ui/LanguageSwitch";
import "./entrance.css";

/** The frame of the pages that come before signing in. */
export function Entrance({ title = "", children }: { title?: string; children: ComponentChildren }) {
  useDocumentTitle(title);
  return (
    <main class="entrance">
      <div class="row spread">
        <span class="row entrance-brand">
          <img src={`${import.meta.env.BASE_URL}icon.svg`} alt="" />
          {t.product}
        </span>
        <LanguageSwitch />
      </div>
      <div class="card stack">
        {title && <h1>{title}</h1>}
        {children}
      </div>
      <p class="hint">{t.notADevice}</p>
    </main>
  );
}
