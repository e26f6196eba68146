package dev.ebb.agent.capture.track;

import dev.ebb.agent.capture.file.CaptureStats;
import dev.ebb.agent.capture.packet.FiveTuple.End;
import dev.ebb.agent.flow.Flow;
import dev.ebb.common.Address;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Protocol;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.SequencedMap;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** Decides who is the client and who the server of a conversation, and whether the client may be the kubelet. */
public final class ClientServerRoles {
    private static final int FIRST_UNPRIVILEGED_PORT = 1024;
    private static final int FIRST_EPHEMERAL_PORT = 32768;
    private static final int MAX_SERVERS = 1 << 14;
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(30);

    /** A TCP server that took a handshake, or a UDP server with the client that spoke to it first. */
    private record Known(End server, @Nullable Address udpClient) {}

    /** A UDP client, and the host that it has asked. */
    private record Asked(End client, Address server) {}

    /** A request that has had no answer from the port to which it went. */
    private record Unanswered(End server, Instant time) {}

    private final Inventory inventory;
    private final SequencedMap<Asked, Unanswered> unanswered = new LinkedHashMap<>();
    private final SequencedSet<Known> servers = new LinkedHashSet<>();

    public ClientServerRoles(Inventory inventory) {
        this.inventory = inventory;
    }

    /** Also settles the conversation's client side, if no handshake has. */
    Flow flow(Conversation conversation, Instant time) {
        Protocol protocol = conversation instanceof TcpConversation ? Protocol.TCP : Protocol.UDP;
        boolean guessed = conversation.clientSide == Conversation.UNKNOWN;
        if (guessed && protocol == Protocol.UDP && askedBefore(conversation) instanceof End asked) {
            conversation.clientSide = 1;
            return Flow.between(
                    conversation.legAt(1).end(1).address(), asked.address(), asked.port(), protocol, false, null);
        }
        if (guessed) {
            conversation.clientSide = guessClient(conversation, protocol, time);
        }
        int clientSide = conversation.clientSide;
        NatLeg first = conversation.legAt(clientSide);
        Address client = first.end(clientSide).address();
        End dialled = first.end(1 - clientSide);
        End server = conversation.legAt(1 - clientSide).end(1 - clientSide);
        if (protocol == Protocol.UDP || (!guessed && conversation.hasNews())) {
            servers.addLast(known(server, client, protocol));
            if (servers.size() > MAX_SERVERS) {
                servers.removeFirst();
            }
        }
        if (protocol == Protocol.UDP && conversation.bytesFrom(1 - clientSide) == 0) {
            unanswered.putLast(new Asked(first.end(clientSide), server.address()), new Unanswered(server, time));
            if (unanswered.size() > MAX_SERVERS) {
                unanswered.pollFirstEntry();
            }
        }
        boolean kubelet = conversation.legs.size() == 1 && first.startedHere && isOwnNode(client, server, time);
        return Flow.between(
                client,
                server.address(),
                server.port(),
                protocol,
                kubelet,
                dialled.equals(server) ? null : new Flow.Dialled(dialled.address(), dialled.port()));
    }

    /** What was asked, if whoever spoke first answers that from a new socket, as TFTP's server does. */
    private @Nullable End askedBefore(Conversation conversation) {
        End speaker = conversation.legAt(0).end(0);
        return unanswered.get(new Asked(conversation.legAt(1).end(1), speaker.address())) instanceof Unanswered request
                        && request.server.port() != speaker.port()
                        && CaptureStats.instant(conversation.firstActive).isBefore(request.time.plus(ANSWER_WAIT))
                ? request.server
                : null;
    }

    /** A kubelet probes only the pods of its own node. */
    private boolean isOwnNode(Address client, End server, Instant time) {
        return inventory.nodeAt(client, time) instanceof Node node
                && inventory
                                .target(server.address(), server.port(), Protocol.TCP, time)
                                .pod()
                        instanceof Pod pod
                && pod.node().equals(node.name());
    }

    /** By the cluster's objects, else by what the capture has shown, else by the ports. */
    private int guessClient(Conversation conversation, Protocol protocol, Instant time) {
        End end0 = conversation.legAt(0).end(0);
        End end1 = conversation.legAt(1).end(1);
        int order = Boolean.compare(
                isDeclared(conversation, 0, protocol, time), isDeclared(conversation, 1, protocol, time));
        if (order == 0) {
            order = Boolean.compare(
                    servers.contains(known(end0, end1.address(), protocol)),
                    servers.contains(known(end1, end0.address(), protocol)));
        }
        if (order == 0) {
            order = Integer.compare(band(end1.port()), band(end0.port()));
        }
        if (order == 0 && protocol == Protocol.TCP) { // for UDP, whoever spoke first is the client
            order = Integer.compare(end1.port(), end0.port());
        }
        return order > 0 ? 1 : 0;
    }

    private boolean isDeclared(Conversation conversation, int side, Protocol protocol, Instant time) {
        End own = conversation.legAt(side).end(side);
        End called = conversation.legAt(1 - side).end(side);
        return inventory.serves(own.address(), own.port(), protocol, time)
                || (!called.equals(own) && inventory.serves(called.address(), called.port(), protocol, time));
    }

    private static Known known(End server, Address client, Protocol protocol) {
        return new Known(server, protocol == Protocol.UDP ? client : null);
    }

    private static int band(int port) {
        if (port < FIRST_UNPRIVILEGED_PORT) {
            return 0;
        }
        return port < FIRST_EPHEMERAL_PORT ? 1 : 2;
    }
}
