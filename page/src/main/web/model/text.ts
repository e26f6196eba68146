import type { Duration, Timestamp } from "../api/types";

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
  ["s", 1_000],
] as const;

const LONGEST_MS = 36_500 * 86_400_000;

/** Milliseconds, from the commands' grammar: 30s, 15m, 1h30m, 7d. */
export function parseDuration(text: string): number | undefined {
  const parts = /^(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?(?:(\d+)ms)?$/.exec(text);
  const ms = UNITS.reduce((sum, [, size], i) => sum + Number(parts?.[i + 1] ?? 0) * size, Number(parts?.[5] ?? 0));
  return ms > 0 && ms <= LONGEST_MS ? ms : undefined;
}

export const toProto = (text: string): Duration => `${(parseDuration(text) ?? 0) / 1000}s`;

export const fromProto = (duration: Duration | undefined): number => parseFloat(duration ?? "0") * 1000;

/** Rounded down to its two largest units, as the commands print it. */
export function duration(ms: number): string {
  const largest = UNITS.findIndex(([, size]) => ms >= size);
  let rest = ms;
  let text = "";
  for (const [unit, size] of largest < 0 ? [] : UNITS.slice(largest, largest + 2)) {
    if (rest >= size) text += `${Math.floor(rest / size)}${unit}`;
    rest %= size;
  }
  return text || "0s";
}

export function ago(time: Timestamp | undefined, now: number): string {
  return time ? `${duration(now - Date.parse(time))} ago` : "never";
}

export function moment(time: Timestamp | number): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

export function bytes(count: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), 5);
  return power === 0 ? `${count} B` : `${(count / 1024 ** power).toFixed(1)} ${"KMGTP".charAt(power - 1)}iB`;
}

export const cpus = (count: number): string => (count < 1 ? `${Math.round(count * 1000)}m` : number(count, 2));

export function number(value: number | string, decimals = 0): string {
  return Number(value).toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

export const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const sentence = (text: string): string =>
  text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]\s*$/.test(text) ? "" : ".");

/** For each text, the place at which it first differs from the one that is most like it. */
export function distinctParts(texts: string[]): Map<string, number> {
  const sorted = [...new Set(texts)].sort();
  const shared = (a: string, b = "") => {
    let length = 0;
    while (length < a.length && a[length] === b[length]) length++;
    return length;
  };
  return new Map(sorted.map((text, i) => [text, Math.max(shared(text, sorted[i - 1]), shared(text, sorted[i + 1]))]));
}

/** Cut down to `length` characters: its start, and the part around `telling` or else its end. */
export function abridged(text: string, length: number, telling = 0): string {
  const head = Math.ceil(length / 3);
  const from = text.length - (length - head);
  if (telling < length - head) return `${text.slice(0, length - head)}…${text.slice(-head)}`;
  const start = Math.max(head, Math.min(from, telling - Math.floor((length - head) / 2)));
  return `${text.slice(0, head)}…${text.slice(start, start + length - head)}${start < from ? "…" : ""}`;
}

/** An estimate. A small one keeps two digits, so that it does not read as nothing. */
export function money(amount: number, currency: string): string {
  const text = amount !== 0 && Math.abs(amount) < 0.1 ? String(Number(amount.toPrecision(2))) : number(amount, 2);
  return `${text} ${currency}`.trim();
}
