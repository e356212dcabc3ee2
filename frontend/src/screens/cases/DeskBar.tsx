import "./cases.css";

import type { ComponentChildren } from "preact";

import { Icon } from "../../ui/Icon";

interface Props {
  back: string;
  backTo: string;
  title: string;
  children?: ComponentChildren;
}

/** The top line of a screen that a photo fills. */
export function DeskBar({ back, backTo, title, children }: Props) {
  return (
    <div class="case-desk-bar">
      <a class="button quiet small" href={back}>
        <Icon path="M14 6l-6 6 6 6" />
        {backTo}
      </a>
      <h1>{title}</h1>
      {children}
    </div>
  );
}
