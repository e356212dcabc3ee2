import { ApiError, requestHeaders, type Schemas, signedOut } from "../../api";
import { base } from "../../i18n/base";
import { t } from "../../i18n/upload";
import { isReadable, type Picked } from "./files";
import type { Send } from "./transfer";

type Form<Request> = { [Name in keyof Request]: Request[Name] | File | File[] };

interface Forms {
  photos: Form<Schemas["PhotoUploadRequest"]>;
  patients: Form<Schemas["PatientUploadRequest"]>;
  labels: Form<Schemas["LabelUploadRequest"]>;
}

export function filesAndPaths(batch: Picked[]) {
  return { files: batch.map(({ file }) => file), paths: batch.map(({ path }) => path) };
}

/** Sends each batch to an import route, as the form that `formOf` makes of it. */
export function sender<Kind extends keyof Forms>(
  study: string,
  kind: Kind,
  formOf: (batch: Picked[]) => Forms[Kind],
): Send {
  return async (batch, watch) => {
    const form = new FormData();
    for (const [name, value] of Object.entries(formOf(batch)) as [string, string | File | undefined][]) {
      for (const one of [value].flat()) {
        if (one instanceof File && !(await isReadable(one)))
          throw new ApiError(t.unreadable(one.name), 400, "unreadable");
        if (one) form.append(name, one);
      }
    }
    return post(`/api/studies/${encodeURIComponent(study)}/imports/${kind}`, form, watch);
  };
}

/** Unlike fetch, XMLHttpRequest tells how much of a request has gone out. */
function post(
  url: string,
  form: FormData,
  { signal, onProgress }: Parameters<Send>[1],
): Promise<Schemas["ImportReport"]> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    request.open("POST", url);
    request.responseType = "json";
    for (const [name, value] of Object.entries(requestHeaders())) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / (total || 1));
    request.onloadend = () => {
      signal.removeEventListener("abort", abort);
      const { status } = request;
      if (status === 401) signedOut.value = true;
      if (status === 200) resolve(request.response as Schemas["ImportReport"]);
      else if (status === 0) reject(new ApiError(base.offline, 0, "offline"));
      else if (status === 413) reject(new ApiError(t.proxyLimit, status, "too_large"));
      else reject(ApiError.of(status, request.response));
    };
    signal.addEventListener("abort", abort);
    request.send(form);
  });
}
