import { api, ok } from "../../api";
import { isZip, type Picked } from "./files";

async function checksum(file: File): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", await file.arrayBuffer());
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** By path, the checksums of those files that the study has already, which need not travel again. */
export async function alreadyStored(study: string, batch: Picked[]): Promise<Record<string, string>> {
  // Browsers offer no checksums on an unencrypted page. The server then skips the copies itself.
  const photos = isSecureContext ? batch.filter((picked) => !isZip(picked)) : [];
  if (photos.length === 0) return {};
  const sums = await Promise.all(photos.map(async ({ path, file }) => [path, await checksum(file)] as const));
  const body = { sha256: sums.map(([, sum]) => sum) };
  const stored = await ok(
    api.POST("/api/studies/{study}/imports/stored", { params: { path: { study } }, body }),
  );
  return Object.fromEntries(sums.filter(([, sum]) => stored.sha256.includes(sum)));
}
