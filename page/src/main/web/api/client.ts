import { authorization } from "./credentials";
import type { Calls, Duration, Filter, Orders, WatchResponse } from "./types";

const ANSWER_LIMIT_MS = 35_000;
const ORDER_LIMIT_MS = 90_000;

/** A call that failed, with gRPC's name for the reason. */
export class Failure extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message || code);
  }

  static of(error: unknown): Failure {
    return error instanceof Failure ? error : new Failure("UNREACHABLE", "the page's server does not answer");
  }

  /** Whether the controller answered, and will not show this. */
  get isRefusal(): boolean {
    return ["UNAUTHENTICATED", "PERMISSION_DENIED", "INVALID_ARGUMENT"].includes(this.code);
  }
}

interface Failed {
  error: { code: string; message: string };
}

async function post(path: string, request: object, signal: AbortSignal): Promise<Response> {
  const response = await fetch(`api/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...authorization() },
    body: JSON.stringify(request),
    signal,
  });
  if (response.ok) return response;
  if (!response.headers.get("content-type")?.startsWith("application/json")) {
    throw new Failure("UNKNOWN", `HTTP ${response.status}: ${(await response.text()).slice(0, 200)}`);
  }
  const { error } = (await response.json()) as Failed;
  throw new Failure(error.code, error.message);
}

export async function ask<M extends keyof Calls>(
  method: M,
  request: Calls[M][0],
  signal: AbortSignal,
): Promise<Calls[M][1]> {
  const response = await post(
    `ebb.v1.${method}`,
    request,
    AbortSignal.any([signal, AbortSignal.timeout(ANSWER_LIMIT_MS)]),
  );
  return (await response.json()) as Calls[M][1];
}

/** Resolves once the change is made. */
export async function order<V extends keyof Orders>(verb: V, body: Orders[V]): Promise<void> {
  await post(`controls/${verb}`, body, AbortSignal.timeout(ORDER_LIMIT_MS));
}

/** Tells of each event until the stream ends, which it always does by throwing. */
export async function watch(
  request: { filter: Filter; idleAfter: Duration },
  signal: AbortSignal,
  tell: (event: WatchResponse) => void,
): Promise<never> {
  const response = await post("ebb.v1.MapService/Watch", request, signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader?.read(); chunk?.value !== undefined; chunk = await reader?.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      const event = JSON.parse(line) as WatchResponse | Failed;
      if ("error" in event) throw new Failure(event.error.code, event.error.message);
      tell(event);
    }
  }
  throw new Failure("UNAVAILABLE", "the stream ended");
}
