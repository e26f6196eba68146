/** Ends early if aborted. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", end);
  });
}

const RETRY_MS = 1_000;
const LONGEST_REST_MS = 60_000;

/**
 * Does `work` again and again until aborted, but not in a hidden tab. It rests ten times as long as the work took, if
 * that is more than `restMs`, so a large or busy cluster is asked less often.
 */
export async function repeat(
  restMs: number,
  signal: AbortSignal,
  work: () => Promise<void>,
  failed: (error: unknown) => void,
): Promise<void> {
  const wanted = () => !signal.aborted;
  let tookBefore = 0;
  for (let failures = 0; wanted();) {
    const start = performance.now();
    let rest = RETRY_MS;
    try {
      if (!document.hidden) {
        await work();
        failures = 0;
        const took = performance.now() - start;
        // One slow answer, as a controller's first often is, does not count.
        rest = Math.max(restMs, Math.min(10 * took, 10 * tookBefore, LONGEST_REST_MS));
        tookBefore = took;
      }
    } catch (error) {
      if (wanted()) failed(error);
      rest = Math.min(RETRY_MS * ++failures, restMs);
    }
    await pause(rest, signal);
  }
}
