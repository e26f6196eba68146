import assert from "node:assert/strict";
import { test } from "node:test";
import { Mirror } from "../../main/web/model/mirror";
import { quoted } from "../../main/web/model/rules";
import { statusOf } from "../../main/web/model/status";
import { bytes, duration, parseDuration } from "../../main/web/model/text";
import { DEFAULT_VIEW, readView, type View, writeView } from "../../main/web/model/view";
import { edge, NOW, peer, secondsAgo, workload } from "./fixtures";

const time = secondsAgo(0);

test("durations have the commands' grammar", () => {
  assert.deepEqual(["30s", "1h30m", "7d", "250ms"].map(parseDuration), [30_000, 5_400_000, 604_800_000, 250]);
  for (const bad of ["", "0s", "5", "1m1h", "-1m", "1.5h", "99999d"]) assert.equal(parseDuration(bad), undefined, bad);
  assert.deepEqual([-5, 999, 61_000, 3_601_000, 90_061_000].map(duration), ["0s", "0s", "1m1s", "1h", "1d1h"]);
});

test("sizes are binary", () => {
  assert.deepEqual([0, 1023, 1536, 2 ** 40].map(bytes), ["0 B", "1023 B", "1.5 KiB", "1.0 TiB"]);
});

test("every choice survives the address", () => {
  const view: View = {
    tab: "activity",
    namespace: "shop",
    workload: "web",
    selector: "team in (a,b)",
    application: "shop/web",
    search: "a&b=c %2F #é+",
    classes: [],
    since: "1h",
    gone: true,
    after: "1h30m",
    span: "7d",
    by: "pool",
    select: "Address//2001:db8::1>Deployment.apps/shop/web",
    cpuPrice: "0.03",
    memoryPrice: "0",
  };
  assert.deepEqual(readView(writeView(view)), view);
  assert.equal(writeView(DEFAULT_VIEW), "");
});

test("nonsense in the address gives way to the defaults", () => {
  assert.deepEqual(readView("?tab=x&after=soon&since=-1&span=constructor&cpuPrice=-1&memoryPrice=NaN"), DEFAULT_VIEW);
});

test("an application is idle only if each workload is, and since the latest of them", () => {
  const recent = workload("api", { unusedSince: secondsAgo(1230) });
  assert.deepEqual(statusOf([workload("web"), recent], NOW), { state: "IDLE", text: "idle 20m" });
  assert.equal(statusOf([workload("web"), workload("api", { state: "UNKNOWN" })], NOW).state, "UNKNOWN");
  assert.equal(statusOf([], NOW).state, "UNKNOWN");
});

test("an application is asleep in part beside a member that is left running", () => {
  const asleep = workload("web", { state: "ASLEEP" });
  assert.deepEqual(statusOf([asleep], NOW), { state: "ASLEEP", text: "asleep" });
  assert.equal(statusOf([asleep, workload("cron", { state: "UNKNOWN" })], NOW).text, "1 of 2 asleep");
  assert.equal(statusOf([asleep, workload("api", { state: "ACTIVE" })], NOW).text, "1 of 2 asleep");
});

test("a name in a command to copy stays one word", () => {
  assert.deepEqual(["shop/web-1.x", "a b;c", "it's", ""].map(quoted), ["shop/web-1.x", "'a b;c'", "'it'\\''s'", "''"]);
});

test("an application that only calls itself says so", () => {
  const usedBy = (name: string) =>
    workload("api", { state: "ACTIVE", lastUsed: secondsAgo(30), keptAwakeBy: [peer(name)] });
  assert.equal(statusOf([workload("web"), usedBy("web")], NOW).text, "active, own calls only");
  assert.equal(statusOf([workload("web"), usedBy("192.0.2.9")], NOW).text, "active 30s ago");
});

test("a snapshot replaces the map only once it is whole", () => {
  const mirror = new Mirror();
  const part = (first: boolean, last: boolean, client: string) =>
    mirror.apply({ time, snapshot: { first, last, edges: [edge(client, "db")], workloads: [], gaps: [] } });
  const clients = () => [...(mirror.shown?.edges.values() ?? [])].map((each) => each.client.name);

  part(true, true, "old");
  part(true, false, "web");
  assert.deepEqual(clients(), ["old"]);
  part(false, true, "api");
  assert.deepEqual(clients(), ["web", "api"]);
  mirror.apply({ time, edgeRemoved: edge("web", "db") });
  assert.deepEqual(clients(), ["api"]);
});

test("use on the stream renews the last use, and a probe does not", () => {
  const mirror = new Mirror();
  const workloads = [workload("web", { state: "ACTIVE", lastUsed: secondsAgo(90) })];
  mirror.apply({ time, snapshot: { first: true, last: true, edges: [], workloads, gaps: [] } });

  mirror.apply({ time, edgeUpdated: edge("api", "web", { lastSeen: secondsAgo(30) }) });
  mirror.apply({ time, edgeUpdated: edge("192.0.2.1", "web", { class: "PROBE" }) });

  assert.equal(statusOf([...(mirror.shown?.workloads.values() ?? [])], NOW).text, "active 30s ago");
});

test("a late answer can't make a workload idle again, or bring one back", () => {
  const mirror = new Mirror();
  mirror.apply({
    time,
    snapshot: { first: true, last: true, edges: [], workloads: [workload("web"), workload("old")], gaps: [] },
  });
  mirror.apply({ time, workloadActive: workload("web", { state: "ACTIVE" }) });
  mirror.apply({ time, workloadRemoved: peer("old") });

  mirror.refresh([workload("web"), workload("old")]);

  assert.deepEqual(
    [...(mirror.shown?.workloads.values() ?? [])].map((each) => each.state),
    ["ACTIVE"],
  );
});
