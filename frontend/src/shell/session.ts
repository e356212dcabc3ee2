import { batch, signal } from "@preact/signals";

import { api, csrfToken, ok, type Schemas, signedOut } from "../api";

/** Who is signed in, and their studies. Undefined until the server has said. */
export const session = signal<Schemas["Session"] | undefined>(undefined);

/** The CSRF token at the time when the server last said who is signed in. */
let knownToken: string | undefined;

export function enter(opened: Schemas["Session"]): void {
  knownToken = csrfToken();
  batch(() => {
    session.value = opened;
    signedOut.value = false;
  });
}

/** Ask again, after a change to one's own studies or roles. */
export async function refreshSession(): Promise<void> {
  const token = csrfToken();
  const fresh = await ok(api.GET("/api/session"));
  if (session.value?.user && !fresh.user) signedOut.value = true;
  else if (JSON.stringify(fresh) !== JSON.stringify(session.value) || signedOut.value) enter(fresh);
  knownToken = token;
}

/** Whether requests surely still go out as this user. Someone else may sign in from another tab. */
export function actsAs(user: number): boolean {
  return csrfToken() === knownToken && currentUser()?.id === user;
}

export async function signIn(credentials: Schemas["SignInRequest"]): Promise<void> {
  enter(await ok(api.POST("/api/session", { body: credentials })));
}

/** Loading the page afresh leaves nothing in memory for the next person at this computer. */
export async function signOut(then = "/"): Promise<void> {
  await ok(api.DELETE("/api/session"));
  location.assign(then);
}

export function currentUser(): Schemas["Account"] | undefined {
  return signedOut.value ? undefined : (session.value?.user ?? undefined);
}
