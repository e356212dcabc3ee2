import { api, ApiError, ok, type Schemas } from "../../api";
import { t } from "../../i18n/consent";
import { Checks, TextField } from "../../ui/Form";

export type Purpose = Schemas["ConsentEvent"]["purpose"];

export const PURPOSES: readonly Purpose[] = ["label", "train", "share"];
const PATIENTS_PER_REQUEST = 500;

/** What patients said, on which day, and where it is on file. */
export interface Statement {
  given: boolean;
  purposes: Purpose[];
  reference: string;
  date: string;
  expires: string;
  /** Left out by a form that does not ask for it. */
  form_version?: string;
}

function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Consent is never ticked for the user. A withdrawal covers everything unless they narrow it. */
export function blankStatement(given: boolean): Statement {
  return { given, purposes: given ? [] : [...PURPOSES], reference: "", date: today(), expires: "" };
}

export function inRequests(patients: number[]): number[][] {
  return Array.from({ length: Math.ceil(patients.length / PATIENTS_PER_REQUEST) }, (_, index) =>
    patients.slice(index * PATIENTS_PER_REQUEST, (index + 1) * PATIENTS_PER_REQUEST),
  );
}

/** Gives for how many of the patients it was news. */
export async function recordStatement(study: string, ids: number[], { expires, ...said }: Statement) {
  if (said.purposes.length === 0) throw new ApiError(t.noPurpose, 400, "invalid");
  let count = 0;
  for (const patients of inRequests(ids)) {
    const body = { ...said, expires: expires || null, patients };
    count += (await ok(api.POST("/api/studies/{study}/consent", { params: { path: { study } }, body })))
      .patients;
  }
  return count;
}

export function StatementFields({
  statement,
  onChange,
}: {
  statement: Statement;
  onChange: (statement: Statement) => void;
}) {
  const { given, purposes, reference, date, expires, form_version } = statement;
  const set = (changes: Partial<Statement>) => onChange({ ...statement, ...changes });
  return (
    <>
      <Checks
        label={given ? t.givenFor : t.withdrawnFor}
        keys={PURPOSES}
        names={t.purposes}
        hints={t.meanings}
        value={purposes}
        onChange={(next) => set({ purposes: next })}
      />
      {purposes.length > 0 && (
        <>
          <TextField
            label={t.reference}
            hint={given ? t.referenceHint : t.withdrawalHint}
            required
            maxLength={200}
            value={reference}
            onChange={(next) => set({ reference: next })}
          />
          <div class="form-columns">
            <TextField
              label={t.date}
              type="date"
              required
              max={today()}
              value={date}
              onChange={(next) => set({ date: next })}
            />
            {given && form_version !== undefined && (
              <TextField
                label={t.formVersion}
                maxLength={50}
                value={form_version}
                onChange={(next) => set({ form_version: next })}
              />
            )}
            {given && (
              <TextField
                label={t.expires}
                type="date"
                min={date}
                value={expires}
                onChange={(next) => set({ expires: next })}
              />
            )}
          </div>
        </>
      )}
    </>
  );
}
