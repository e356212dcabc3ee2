import { addressOf, ApiError, csrfToken, reportActivity, type Schemas, signedOut } from "../../api";
import { base } from "../../i18n/base";
import { t } from "../../i18n/upload";
import { isReadable, type Picked } from "./files";
import type { Send } from "./transfer";

type Form<Request> = { [Name in keyof Request]?: Request[Name] | File | File[] };

type Watch = Parameters<Send>[1];

export interface Forms {
  "patients/{patient}/photos": Form<Schemas["CaptureRequest"]>;
  "imports/photos": Form<Schemas["PhotoUploadRequest"]>;
  "imports/patients": Form<Schemas["PatientUploadRequest"]>;
  "imports/labels": Form<Schemas["LabelUploadRequest"]>;
  "imports/photos/preview": Form<Schemas["PhotosToPreviewRequest"]>;
  "imports/patients/preview": Form<Schemas["TableToPreviewRequest"]>;
}

interface Answers {
  "patients/{patient}/photos": Schemas["ImportResult"];
  "imports/photos": Schemas["ImportReport"];
  "imports/patients": Schemas["ImportReport"];
  "imports/labels": Schemas["ImportReport"];
  "imports/photos/preview": Schemas["PhotoPreview"];
  "imports/patients/preview": Schemas["TablePreview"];
}

export function filesAndPaths(batch: Picked[]) {
  return { files: batch.map(({ file }) => file), paths: batch.map(({ path }) => path) };
}

/** Sends each batch to an import route, as the form that `formOf` makes of it. */
export function sender<Kind extends "photos" | "patients" | "labels">(
  study: string,
  kind: Kind,
  formOf: (batch: Picked[]) => Forms[`imports/${Kind}`] | Promise<Forms[`imports/${Kind}`]>,
): Send {
  return async (batch, watch) => {
    // An upload outlasts the idle time-out, with nobody at the keyboard.
    reportActivity();
    return postForm({ study }, `imports/${kind}`, await formOf(batch), watch);
  };
}

/** Empty fields are left out, and a list repeats its field. */
export async function postForm<Route extends keyof Forms>(
  path: { study: string; patient?: number },
  route: Route,
  fields: Forms[Route],
  watch: Watch = { signal: new AbortController().signal, onProgress: () => undefined },
): Promise<Answers[Route]> {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields) as [string, string | File | undefined][]) {
    for (const one of [value].flat()) {
      if (one instanceof File && !(await isReadable(one)))
        throw new ApiError(t.unreadable(one.name), 400, "unreadable");
      if (one) form.append(name, one);
    }
  }
  const address = addressOf<`/api/studies/{study}/${keyof Forms}`>(`/api/studies/{study}/${route}`, { path });
  return post(address, form, watch) as Promise<Answers[Route]>;
}

/** Unlike fetch, XMLHttpRequest tells how much of a request has gone out. */
function post(url: string, form: FormData, { signal, onProgress }: Watch): Promise<unknown> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / (total || 1));
    request.onloadend = () => {
      signal.removeEventListener("abort", abort);
      const { status } = request;
      if (status === 401) signedOut.value = true;
      if (status === 200) resolve(request.response);
      else if (status === 0) reject(new ApiError(base.offline, 0, "offline"));
      else if (status === 413) reject(new ApiError(t.proxyLimit, status, "too_large"));
      else reject(ApiError.of(status, request.response));
    };
    signal.addEventListener("abort", abort);
    request.send(form);
  });
}
