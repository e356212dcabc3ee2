import type { Picked } from "./files";

const DOCUMENT = /^(?!(manifest|photos)\.json$).*\.(json|xml|txt|ya?ml|names)$/i;
const PICTURE = /\.(jpe?g|png|bmp|tiff?|webp|hei[cf]|dcm)$/i;
const PHOTO_FOLDER = /(^|\/)(photos|images|JPEGImages)\//;
const ZIP = /\.zip$/i;

function stem({ path }: Picked): string {
  return path.replace(/\.[^./]*$/, "");
}

/** Another tool's labels, without the photos that lie beside them. Undefined for masks and tables. */
export function toolFiles(files: readonly Picked[]): Picked[] | undefined {
  const described = new Set(files.filter(({ path }) => DOCUMENT.test(path)).map(stem));
  if (described.size === 0) return undefined;
  return files.filter(
    (one) => !(PICTURE.test(one.path) && (PHOTO_FOLDER.test(one.path) || described.has(stem(one)))),
  );
}

/** Such files make sense only together, with their list of classes, so they travel as one zip. */
export async function bundled(files: readonly Picked[]): Promise<Picked[]> {
  const zips = files.filter(({ path }) => ZIP.test(path));
  const loose = files.filter(({ path }) => !ZIP.test(path));
  const { downloadZip } = await import("client-zip");
  const zip = await downloadZip(loose.map(({ path, file }) => ({ name: path, input: file }))).blob();
  return [...zips, { path: "chosen-files.zip", file: new File([zip], "chosen-files.zip") }];
}
