package dev.ebb.controller.naming;

import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.common.Span;
import dev.ebb.controller.naming.ReportedEndpoints.NatAddress;
import dev.ebb.controller.naming.ReportedEndpoints.NatRoute;
import dev.ebb.controller.naming.ReportedEndpoints.TranslatedCaller;
import dev.ebb.controller.naming.ReportedEndpoints.TranslatedServer;
import dev.ebb.inventory.Destination;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Protocol;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Finds the NAT that nothing declares. A client's side and a server's that report the same fingerprint have seen the same connection, so
 * where their addresses differ, something translates them. Each fingerprint waits until another takes its place.
 */
public final class NatDetector {
    private static final int BITS = 17;

    private final Inventory inventory;
    private final ReportedEndpoints endpoints;
    /** By a fingerprint's hash, its place in the rings. Those are written in order, as scattered references slow the collector. */
    private final int[] places = new int[1 << BITS];

    private int next;
    private final long[] fingerprints = new long[1 << BITS];
    private final @Nullable Call[] calls = new Call[1 << BITS];
    private final @Nullable String[] nodes = new String[1 << BITS];

    public NatDetector(Inventory inventory, ReportedEndpoints endpoints) {
        this.inventory = inventory;
        this.endpoints = endpoints;
    }

    public void offer(long fingerprint, String node, Call reported, Instant now) {
        // A TCP socket in doubt has no listener, so as a rule it is a client's.
        Call call = reported.clientPort() != 0 && reported.protocol() == Protocol.TCP
                ? reported.asClientOf(reported.farPort())
                : reported;
        if (fingerprint == 0 || call.edgeClass() != Edge.Class.USE) {
            return;
        }
        int hash = (int) ((fingerprint * 0x9e37_79b9_7f4a_7c15L) >>> (Long.SIZE - BITS));
        int place = places[hash];
        if (fingerprints[place] == fingerprint
                && calls[place] instanceof Call other
                && nodes[place] instanceof String othersNode
                && other.serverSide() != call.serverSide()
                && !isFolded(call)
                && !isFolded(other)) {
            if (call.serverSide()) {
                compare(othersNode, other, node, call, now);
            } else {
                compare(node, call, othersNode, other, now);
            }
        }
        places[hash] = next;
        fingerprints[next] = fingerprint;
        calls[next] = call;
        nodes[next] = node;
        next = (next + 1) % fingerprints.length;
    }

    private static boolean isFolded(Call call) {
        return call.client().address().equals(Address.FOLDED)
                || call.server().address().equals(Address.FOLDED);
    }

    private void compare(String clientsNode, Call sent, String serversNode, Call received, Instant now) {
        boolean sameClient = sent.client().address().equals(received.client().address());
        boolean sameServer =
                sent.server().address().equals(received.server().address()) && sent.port() == received.port();
        // A datagram's fingerprint is short, so alone it proves nothing.
        if (sent.protocol() != received.protocol() || (sent.protocol() == Protocol.UDP && !sameClient && !sameServer)) {
            return;
        }
        if (!sameClient) {
            noteSourceNat(clientsNode, sent, received.client(), now);
        }
        // Nearly every call is to a Service, and to a pod that its agent has named.
        if (!sameServer
                && !(received.server().isNamed()
                        && inventory.isServiceAddress(sent.server().address(), now))) {
            noteDestinationNat(clientsNode, sent, serversNode, received, now);
        }
    }

    private void noteSourceNat(String node, Call sent, Call.End seenAs, Instant now) {
        Call.End client = sent.client();
        Span when = new Span(now, now);
        if (!client.pod().isEmpty() && client.pod().equals(seenAs.pod())) {
            return; // on one node, the probe has told the server's side
        }
        if (isOwnerless(client, now) && podAt(seenAs, now) instanceof Call.End pod) {
            endpoints.claim(new TranslatedCaller(client.address()), client, node, pod, 0, when, now);
            return;
        }
        endpoints.claim(
                new NatRoute(client.address(), sent.server().address(), sent.port(), sent.protocol()),
                client,
                node,
                client,
                0,
                when,
                now);
        endpoints.claim(new NatAddress(seenAs.address()), seenAs, "", Call.End.at(seenAs.address()), 0, when, now);
    }

    private void noteDestinationNat(String clientsNode, Call sent, String serversNode, Call received, Instant now) {
        Call.End dialled = sent.server();
        Call.End server = received.server();
        Span when = new Span(now, now);
        Destination declared = inventory.target(dialled.address(), sent.port(), sent.protocol(), now);
        Call.End pod = declared.pod() instanceof Pod known
                ? Call.End.in(known, dialled.address())
                : dialled.pod().isEmpty() ? null : dialled;
        if (pod != null && isOwnerless(server, now)) {
            var inside = new TranslatedServer(server.address(), received.port(), sent.protocol());
            endpoints.claim(inside, server, serversNode, pod, declared.port(), when, now);
        } else if (pod == null && declared.via() == null && sent.via() == null) {
            var outside = new TranslatedServer(dialled.address(), sent.port(), sent.protocol());
            endpoints.claim(outside, dialled, clientsNode, server, received.port(), when, now);
        }
    }

    private boolean isOwnerless(Call.End end, Instant now) {
        return !end.isNamed() && Peers.is(inventory.holder(end.address(), now), "Address");
    }

    private Call.@Nullable End podAt(Call.End end, Instant now) {
        if (!end.pod().isEmpty()) {
            return end;
        }
        return inventory.podAt(end.address(), now) instanceof Pod pod ? Call.End.in(pod, end.address()) : null;
    }
}
