/** The options that make the typed client send `files` and `fields` as a form. Its schema calls a file a string. */
export function multipart<Fields extends Record<string, string>>(files: readonly File[], fields: Fields) {
  const form = new FormData();
  for (const file of files) form.append("files", file);
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  return { body: { ...fields, files: [] }, bodySerializer: () => form };
}
