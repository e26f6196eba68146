// A link's key is worthless once its command ends, so every tab may have it. A pasted token stays with its tab.

const KEY = "ebb.key";
const TOKEN = "ebb.token";

/** Moves the key out of the address, where it would be copied along with the filters. Says whether there was one. */
export function takeKey(): boolean {
  const key = /^#key=(\w+)$/.exec(location.hash)?.[1];
  if (key) {
    localStorage.setItem(KEY, key);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return key !== undefined;
}

export function keepToken(token: string): void {
  sessionStorage.setItem(TOKEN, token);
}

export function authorization(): Record<string, string> {
  const token = sessionStorage.getItem(TOKEN) ?? localStorage.getItem(KEY);
  return token ? { authorization: `Bearer ${token}` } : {};
}

/** This view's address, with the key if it has come by one, so that it works in any browser on this machine. */
export function link(): string {
  const key = localStorage.getItem(KEY);
  return location.href.replace(/#.*/, "") + (key ? `#key=${key}` : "");
}
