type Field = string | boolean | File | readonly File[];
/** The API's schema calls a file a string. */
type InSchema<Value> = Value extends File ? string : Value extends readonly File[] ? string[] : Value;

/** The options that make the typed client send `fields` as a form with files. */
export function asForm<Fields extends Record<string, Field>>(fields: Fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries<Field>(fields))
    for (const one of [value].flat()) form.append(name, typeof one === "boolean" ? String(one) : one);
  return { body: fields as { [Name in keyof Fields]: InSchema<Fields[Name]> }, bodySerializer: () => form };
}
