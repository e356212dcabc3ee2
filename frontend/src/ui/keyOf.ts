const LONGEST_KEY = 50;

/** A key for a name: "Body color" gives "body_color". The server takes the letters of any script. */
export function keyOf(name: string, joiner = "_"): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return Array.from(words.join(joiner)).slice(0, LONGEST_KEY).join("");
}
