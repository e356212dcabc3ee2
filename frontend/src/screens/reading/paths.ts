export function readingPath(study: string, assignment?: string): string {
  return `/s/${encodeURIComponent(study)}/read${assignment ? `?assignment=${assignment}` : ""}`;
}

export function historyPath(study: string): string {
  return `/s/${encodeURIComponent(study)}/history`;
}
