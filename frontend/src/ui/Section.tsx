import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

import { t } from "../i18n/controls";
import "./section.css";

interface Props {
  title: string;
  about?: string;
  /** Buttons beside the title. */
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** A page's title. `above` links to the list that it came from, and `children` stand beside the title. */
export function PageHeading({
  title,
  about,
  actions,
  above,
  children,
}: Props & { above?: { title: string; href: string } }) {
  return (
    <div class="section-heading">
      <div>
        {above && (
          <a class="section-above" href={above.href}>
            {above.title}
          </a>
        )}
        <div class="row">
          <h1>{title}</h1>
          {children}
        </div>
        {about && <p class="muted">{about}</p>}
      </div>
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}

export function Section({ title, about, actions, children }: Props) {
  const id = useId();
  return (
    <section class="card stack section" aria-labelledby={id}>
      <div class="section-heading">
        <div>
          <h2 id={id}>{title}</h2>
          {about && <p class="hint">{about}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** A table that scrolls sideways on a narrow screen, also by keyboard. An empty heading is for buttons. */
export function Table({
  label,
  headings,
  children,
}: {
  label: string;
  headings: ComponentChildren[];
  children: ComponentChildren;
}) {
  return (
    <div class="scroll-x section-table" role="region" aria-label={t.table(label)} tabIndex={0}>
      <table class="table">
        <thead>
          <tr>
            {headings.map((heading, index) =>
              heading ? (
                <th key={index} scope="col">
                  {heading}
                </th>
              ) : (
                <td key={index} />
              ),
            )}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** Names with their values, side by side. */
export function Facts({ facts }: { facts: (readonly [name: string, value: ComponentChildren])[] }) {
  return (
    <dl class="section-facts">
      {facts.map(([name, value], index) => (
        <div key={index}>
          <dt class="hint">{name}</dt>
          <dd>{value ?? "–"}</dd>
        </div>
      ))}
    </dl>
  );
}
