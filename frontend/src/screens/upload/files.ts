/** A file, with its path below the folder that was chosen. */
export interface Picked {
  path: string;
  file: File;
}

const FILES_PER_BATCH = 20;
const BYTES_PER_BATCH = 32_000_000;
const SHORTEST_END = 1_000_000;
const LONGEST_END = 26_000_000;
const EXPORT_MARKS = ["manifest.json", "patients.csv"];

/** The name of a lone chosen folder is no part of a photo's name, as on the command line. */
function belowChosenFolder(files: Picked[]): Picked[] {
  const root = `${files[0]?.path.split("/")[0] ?? ""}/`;
  const lone = files.every(({ path }) => path.startsWith(root));
  return files
    .map(({ path, file }) => ({ path: (lone ? path.slice(root.length) : path).normalize(), file }))
    .filter(({ path }) => !path.split("/").some((part) => part.startsWith(".")));
}

export function fromInput(files: File[]): Picked[] {
  return belowChosenFolder(files.map((file) => ({ path: file.webkitRelativePath || file.name, file })));
}

/** Call this during the drop event: the browser empties `dropped` afterward. */
export async function fromDrop(dropped: DataTransfer): Promise<Picked[]> {
  const entries = [...dropped.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return fromInput([...dropped.files]);
  return belowChosenFolder((await Promise.all(entries.map(filesIn))).flat());
}

async function filesIn(entry: FileSystemEntry): Promise<Picked[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Picked[][] = [];
  // Each call gives a hundred entries at most, and none at the end.
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (some.length === 0) return found.flat();
    found.push(...(await Promise.all(some.map(filesIn))));
  }
}

/** A browser refuses a file that changed since it was chosen, and reports that as a network error. */
export function isReadable(file: File): Promise<boolean> {
  return file
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => true,
      () => false,
    );
}

export function isZip({ path }: Picked): boolean {
  return /\.zip$/i.test(path);
}

/** A zip lists its files at its end, in far less than a twentieth of its size when they are photos. */
export function endOf({ path, file }: Picked): Picked {
  const length = Math.min(Math.max(file.size / 20, SHORTEST_END), LONGEST_END);
  return { path, file: new File([file.slice(-Math.ceil(length))], file.name) };
}

export function totalBytes(files: readonly Picked[]): number {
  return files.reduce((sum, { file }) => sum + file.size, 0);
}

/** The files by which the server knows one of its own exports. It must find them in every batch. */
export function exportMarks(files: readonly Picked[]): Picked[] {
  const marks = files.filter(({ path }) => EXPORT_MARKS.includes(path));
  return marks.length === EXPORT_MARKS.length ? marks : [];
}

/** A folder of labels may hold their photos too. Alone in a batch, those would pass for masks. */
export function withoutPhotos(files: Picked[]): Picked[] {
  const labels = files.filter(({ path }) => path.split("/").at(-2) !== "photos");
  return labels.length > 0 ? labels : files;
}

/**
 * Small batches in random order, with each zip alone so that its members' results lead back to it.
 *
 * Photos get their ids in turn, so any known order would tell an uploader who also reads which is which.
 */
export function inBatches(files: readonly Picked[]): Picked[][] {
  const shuffled = files.map((picked) => ({ picked, lot: Math.random() })).sort((a, b) => a.lot - b.lot);
  const batches: Picked[][] = [];
  let open: Picked[] | undefined;
  for (const { picked } of shuffled) {
    if (isZip(picked)) {
      batches.push([picked]);
    } else if (
      open &&
      open.length < FILES_PER_BATCH &&
      totalBytes(open) + picked.file.size <= BYTES_PER_BATCH
    ) {
      open.push(picked);
    } else {
      open = [picked];
      batches.push(open);
    }
  }
  return batches;
}
