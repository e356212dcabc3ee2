export interface Rule {
  needed: number;
  seats: number;
}

export const MOST_SEATS = 15;

/** The API writes a rule as "2 of 3". */
export function parseRule(rule: string): Rule {
  const [needed = 1, seats = 1] = rule.split(" of ").map(Number);
  return { needed, seats };
}

export function writeRule({ needed, seats }: Rule): string {
  return `${Math.min(needed, seats)} of ${seats}`;
}
