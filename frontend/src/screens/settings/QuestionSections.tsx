import { useState } from "preact/hooks";

import { localized } from "../../i18n";
import { t } from "../../i18n/settings";
import { t as shell } from "../../i18n/shell";
import { useStudy } from "../../shell";
import { Check, RadioCards, SelectField, TextArea, TextField } from "../../ui/Form";
import { Section } from "../../ui/Section";
import { Shortages, shortages, useMembers } from "../members/staffing";
import { type Draft, questionOf, usualFor } from "./draft";
import { NameFields } from "./NameFields";
import { Options } from "./Options";
import { MOST_SEATS, parseRule, writeRule } from "./rule";

interface Props {
  draft: Draft;
  set: (changes: Partial<Draft>) => void;
}

const KINDS = ["choice", "mask", "boxes"] as const;

export function KindSection({ draft, set }: Props) {
  return (
    <Section title={t.kind}>
      <RadioCards
        label={t.kind}
        keys={KINDS}
        names={t.kinds}
        hints={t.kindHints}
        value={draft.kind}
        onChange={(kind) => set(usualFor(kind))}
      />
    </Section>
  );
}

export function WordingSection({ draft, set, stored }: Props & { stored: boolean }) {
  return (
    <Section title={t.wording}>
      <NameFields thing={draft} stored={stored} onChange={set} />
      <div class="form-columns">
        <TextArea
          label={t.instructionsEn}
          lang="en"
          maxLength={5000}
          value={draft.instructions_en}
          onChange={(instructions_en) => set({ instructions_en })}
        />
        <TextArea
          label={t.instructionsZh}
          lang="zh-Hans"
          maxLength={5000}
          value={draft.instructions_zh}
          onChange={(instructions_zh) => set({ instructions_zh })}
        />
      </div>
    </Section>
  );
}

export function OptionsSection({ draft, set }: Props) {
  return (
    <Section title={t.options} about={t.optionsAbout}>
      <Options options={draft.options} onChange={(options) => set({ options })} />
      <Check
        label={t.ordered}
        hint={t.orderedHint}
        value={draft.ordered}
        onChange={(ordered) => set({ ordered })}
      />
    </Section>
  );
}

function upTo(most: number): [string, string][] {
  return Array.from({ length: most }, (_, index) => [String(index + 1), String(index + 1)]);
}

export function RuleSection({ draft, set }: Props) {
  const members = useMembers().data;
  const { needed, seats } = parseRule(draft.rule);
  return (
    <Section title={t.agreement}>
      <div class="form-columns">
        <SelectField
          label={t.answeredBy}
          options={[
            ["physician", shell.roles.physician],
            ["annotator", shell.roles.annotator],
          ]}
          value={draft.answered_by}
          onChange={(answered_by) => set({ answered_by, show_proposals: answered_by === "annotator" })}
        />
        <SelectField
          label={t.needed}
          options={upTo(seats)}
          value={String(needed)}
          onChange={(value) => set({ rule: writeRule({ needed: Number(value), seats }) })}
        />
        <SelectField
          label={t.seats}
          options={upTo(MOST_SEATS)}
          value={String(seats)}
          onChange={(value) => set({ rule: writeRule({ needed, seats: Number(value) }) })}
        />
      </div>
      <p class="notice accent" role="status">
        {t.ruleMeans(needed, seats)}
      </p>
      {members && <Shortages title={t.shortHanded} found={shortages([questionOf(draft)], members)} />}
      {draft.kind !== "choice" && (
        <div class="form-columns settings-title">
          {draft.kind === "mask" ? (
            <NumberField
              key="dice"
              label={t.minDice}
              hint={t.overlapHint}
              min={0.01}
              max={1}
              value={draft.min_dice}
              onChange={(min_dice) => set({ min_dice })}
            />
          ) : (
            <NumberField
              key="iou"
              label={t.minIou}
              hint={t.overlapHint}
              min={0.01}
              max={1}
              value={draft.min_iou}
              onChange={(min_iou) => set({ min_iou })}
            />
          )}
        </div>
      )}
      <Check
        label={t.readAll}
        hint={t.readAllHint}
        value={draft.read_all}
        onChange={(read_all) => set({ read_all })}
      />
      <Check
        label={t.review}
        hint={t.reviewHint}
        value={draft.review}
        onChange={(review) => set({ review })}
      />
    </Section>
  );
}

const SEGMENTERS = ["coating", "lips"] as const;

export function ShowingSection({ draft, set }: Props) {
  const masks = useStudy().questions.filter(
    ({ key, kind, retired }) => kind === "mask" && key !== draft.key && (!retired || key === draft.within),
  );
  return (
    <Section title={t.showing}>
      <div class="form-columns settings-title">
        <SelectField
          label={t.within}
          hint={t.withinHint}
          options={[["", t.wholePhoto], ...masks.map((mask) => [mask.key, localized(mask)] as const)]}
          value={draft.within ?? ""}
          onChange={(within) => set(within ? { within } : { within: null, hide_outside: false })}
        />
        {draft.kind === "mask" && (
          <SelectField
            label={t.segmenter}
            options={[["", t.noSegmenter], ...SEGMENTERS.map((one) => [one, t.segmenters[one]] as const)]}
            value={draft.segmenter}
            onChange={(segmenter) => set({ segmenter })}
          />
        )}
      </div>
      <Check
        label={t.hideOutside}
        hint={t.hideOutsideHint}
        disabled={!draft.within}
        value={draft.hide_outside}
        onChange={(hide_outside) => set({ hide_outside })}
      />
      <Check
        label={t.proposals}
        hint={t.proposalsHint}
        value={draft.show_proposals}
        onChange={(show_proposals) => set({ show_proposals })}
      />
    </Section>
  );
}

export function ChecksSection({ draft, set }: Props) {
  const percent = { min: 0, max: 50, scale: 100 };
  return (
    <Section title={t.checks} about={t.checksAbout}>
      <div class="form-columns">
        <NumberField
          {...percent}
          label={t.repeats}
          hint={t.repeatsHint}
          value={draft.repeat_share}
          onChange={(repeat_share) => set({ repeat_share })}
        />
        <NumberField
          {...percent}
          label={t.references}
          hint={t.referencesHint}
          value={draft.reference_share}
          onChange={(reference_share) => set({ reference_share })}
        />
      </div>
    </Section>
  );
}

interface NumberProps {
  label: string;
  hint: string;
  min: number;
  max: number;
  /** What the value is multiplied by on screen. */
  scale?: number;
  value: number;
  onChange: (value: number) => void;
}

/** Keeps the text as typed, since "0." and "" are on the way to a number. */
function NumberField({ scale = 1, value, onChange, ...field }: NumberProps) {
  const [text, setText] = useState(String(Number((value * scale).toPrecision(12))));
  function type(typed: string) {
    setText(typed);
    onChange(Number(typed) / scale);
  }
  return <TextField {...field} type="number" step="any" required value={text} onChange={type} />;
}
