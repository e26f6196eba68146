import assert from "node:assert/strict";
import { test } from "node:test";
import { drawnLinks } from "../../main/web/map/elements";
import { graphOf, layOut, type Rect } from "../../main/web/map/layout";
import { keyOf } from "../../main/web/model/peers";
import { MAX_OUTSIDE, type Scene } from "../../main/web/model/scene";
import { abridged, distinctParts } from "../../main/web/model/text";
import { edge, peer, scene } from "./fixtures";

const names = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

const titles = (shown: Scene, box: string) =>
  shown.boxes.find((each) => each.title === box)?.cards.map((card) => card.title);

const overlap = (a: Rect, b: Rect) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

const laidOut = (shown: Scene) => layOut(graphOf(shown));

test("a caller is above what it calls, whatever their names", async () => {
  const { rects } = await laidOut(scene([["a", "m", "z"]], [edge("z", "m"), edge("m", "a"), edge("z", "a")]));
  const [z = 0, m = 0, a = 0] = ["z", "m", "a"].map((name) => rects.get(keyOf(peer(name)))?.y);
  assert.ok(z < m && m < a);
});

test("an application that only calls another is above it", async () => {
  const { rects } = await laidOut(scene([["api"], ["uptime"]], [edge("uptime", "api")]));
  const [uptime = 0, api = 0] = ["uptime", "api"].map((name) => rects.get(`application:shop/${name}`)?.y);
  assert.ok(uptime < api);
});

test("in any tangle no card covers another, no arrow passes behind one, and the order of edges is of no account", async () => {
  let seed = 1;
  let routed = 0;
  const below = (limit: number) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  for (let round = 0; round < 40; round++) {
    const members = names("app", 1 + below(6)).map((app) => names(`${app}-`, 1 + below(round % 4 ? 7 : 25)));
    const peers = [...members.flat(), ...names("192.0.2.", below(12))];
    const any = () => peers[below(peers.length)] ?? "";
    const edges = Array.from({ length: below(round % 5 ? 40 : 200) }, () => edge(any(), any()));
    const shown = scene(members, edges);
    const { rects, routes } = await laidOut(shown);
    const rectOf = ({ id }: { id: string }) => rects.get(id) ?? assert.fail(id);

    const cards = shown.boxes.flatMap((box) => box.cards).map(rectOf);
    for (const all of [cards, shown.boxes.map(rectOf)]) {
      assert.ok(
        all.every((a) => all.every((b) => a === b || !overlap(a, b))),
        `round ${round}`,
      );
    }
    assert.ok(shown.boxes.every((box) => box.cards.every((card) => overlap(rectOf(card), rectOf(box)))));
    for (const link of drawnLinks(shown, "").filter(({ from, to }) => from !== to)) {
      const points = routes.get(link.id) ?? assert.fail(link.id);
      const others = cards.filter((card) => card !== rects.get(link.from) && card !== rects.get(link.to));
      points.slice(1).forEach((to, index) => {
        const from = points[index] ?? to;
        const stretch = {
          x: Math.min(from.x, to.x),
          y: Math.min(from.y, to.y),
          width: Math.abs(to.x - from.x),
          height: Math.abs(to.y - from.y),
        };
        assert.ok(!others.some((card) => overlap(card, stretch)), `round ${round}: ${link.id}`);
        routed++;
      });
    }
    assert.deepEqual(graphOf(scene(members, edges.reverse())), graphOf(shown), `round ${round}`);
  }
  assert.ok(routed > 500);
});

test("a new caller leaves an application's cards where they were", async () => {
  const members = [["web", "api", "db", "cache"]];
  const edges = [edge("web", "api"), edge("api", "db"), edge("api", "cache")];
  const before = await laidOut(scene(members, edges));
  const after = await layOut(graphOf(scene(members, [...edges, edge("192.0.2.1", "web")])), before);
  for (const id of members.flat().map((name) => keyOf(peer(name))))
    assert.deepEqual(after.rects.get(id), before.rects.get(id));
});

test("a chain of 5,000 workloads is laid out", async () => {
  const chain = names("link", 5_000);
  const edges = chain.slice(1).map((name, index) => edge(`link${index}`, name));
  assert.equal((await laidOut(scene([chain], edges))).rects.size, 5_001);
});

test("long names that differ anywhere still differ once they are shortened", () => {
  for (const pattern of [
    "N-a-very-long-feature-branch-of-the-shop/storefront",
    "preview-checkout-redesign-pull-request-N-eu-west/storefront-api",
    "preview-checkout-redesign-pull-request/shop-N",
  ]) {
    const all = names("", 60).map((number) => pattern.replace("N", String(1200 + Number(number))));
    const telling = distinctParts(all);
    assert.equal(new Set(all.map((each) => abridged(each, 24, telling.get(each)))).size, 60, pattern);
  }
});

test("many addresses share a card, keep their edges, and can be found", () => {
  const edges = names("192.0.2.", 100).map((address) => edge(address, "web"));
  const all = scene([["web"]], edges);
  assert.equal(titles(all, "Callers")?.at(-1), `${101 - MAX_OUTSIDE} others`);
  assert.equal(all.links.flatMap((link) => link.edges).length, 100);

  const found = scene([["web"]], edges, "search=192.0.2.77");
  assert.deepEqual(titles(found, "Callers"), ["192.0.2.77"]);
  assert.deepEqual(titles(found, "shop/web"), ["web"]);
});

test("one application comes with the workloads that it talks to, and no others", () => {
  const members = [["web", "api"], ["pay", "ledger"], ["blog"]];
  const shown = scene(members, [edge("api", "pay"), edge("pay", "ledger")], "application=shop/web");
  assert.deepEqual(
    shown.boxes.map((box) => box.cards.map((card) => card.title)),
    [["pay"], ["web", "api"]],
  );
});

test("where arrows are too many, those of the selection are still drawn", () => {
  const members = names("w", 500);
  const shown = scene(
    [members],
    members.slice(1).map((name, index) => edge(`w${index}`, name)),
  );
  assert.equal(drawnLinks(shown, "").length, 0);
  assert.equal(drawnLinks(shown, keyOf(peer("w7"))).length, 2);
});

test("a search in a large application shows what it found, with its neighbours", () => {
  const shown = scene([names("w", 500)], [edge("w1", "w499"), edge("w1", "w2")], "search=w499");
  assert.deepEqual(titles(shown, "shop/w0"), ["w1", "w499"]);
});

test("workloads that have gone are drawn only on request, and then displace no outside peer", () => {
  const edges = [
    ...names("old", 20).map((name) => edge(name, "web", { clientGone: true })),
    edge("192.0.2.1", "web", { lastSeen: "2020-01-01T00:00:00Z" }),
  ];
  assert.deepEqual(titles(scene([["web"]], edges), "Callers"), ["192.0.2.1"]);

  const all = scene([["web"]], edges, "?gone=true");
  assert.ok(titles(all, "Callers")?.includes("192.0.2.1"));
  assert.ok(all.boxes.some((box) => box.cards.some((card) => card.caption === "gone from shop")));
});
