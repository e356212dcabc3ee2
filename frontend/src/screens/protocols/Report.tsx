import "./protocols.css";

import { useEffect, useState } from "preact/hooks";

import { addressOf } from "../../api";
import { language } from "../../i18n";
import { t } from "../../i18n/protocols";
import { useStudy } from "../../shell";
import { Section } from "../../ui/Section";

export function Report({ run }: { run: number }) {
  const path = { study: useStudy().key, run };
  const address = (part: "report" | "files" | "page") =>
    addressOf(`/api/studies/{study}/runs/{run}/${part}`, { path });
  // The frame is as tall as the report, so that the page alone scrolls.
  const [content, setContent] = useState<HTMLElement>();
  const [height, setHeight] = useState<number>();
  useEffect(() => {
    if (!content) return undefined;
    const observer = new ResizeObserver(() => setHeight(content.offsetHeight + 1));
    observer.observe(content);
    return () => observer.disconnect();
  }, [content]);
  const downloads = (
    <>
      <a class="button" href={address("report")} download>
        {t.downloadPage}
      </a>
      <a class="button" href={address("files")} download>
        {t.downloadAll}
      </a>
    </>
  );
  return (
    <Section title={t.report} about={t.reportAbout} actions={downloads}>
      <iframe
        key={language.value}
        class="protocol-report"
        title={t.report}
        src={address("page")}
        height={height}
        onLoad={(event) => setContent(event.currentTarget.contentDocument?.documentElement)}
      />
    </Section>
  );
}
