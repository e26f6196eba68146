package dev.ebb.controller.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.common.Peers;
import dev.ebb.controller.map.EdgeSide;
import dev.ebb.v1.Peer;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes and reads the values that the schema describes. */
final class Columns {

    private Columns() {}

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    static String decode(String text) {
        return URLDecoder.decode(text, UTF_8);
    }

    static String text(Peer peer) {
        return Stream.of(peer.getGroup(), peer.getKind(), peer.getNamespace(), peer.getName())
                .map(Columns::encode)
                .collect(Collectors.joining("/"));
    }

    static Peer peer(String text) {
        String[] parts = text.split("/", -1);
        return Peers.of(decode(parts[0]), decode(parts[1]), decode(parts[2]), decode(parts[3]));
    }

    static String text(EdgeSide.Candidate candidate) {
        return text(candidate.workload()) + ":" + candidate.port();
    }

    static EdgeSide.Candidate candidate(String text) {
        int colon = text.lastIndexOf(':');
        return new EdgeSide.Candidate(peer(text.substring(0, colon)), Integer.parseInt(text.substring(colon + 1)));
    }

    /** Each item is followed by a space, so that an empty one is kept. */
    static <T> String text(Collection<T> items, Function<T, String> text) {
        return items.stream().map(item -> text.apply(item) + " ").collect(Collectors.joining());
    }

    static <T> List<T> list(String text, Function<String, T> item) {
        String[] parts = text.split(" ", -1);
        return Arrays.stream(parts, 0, parts.length - 1).map(item).toList();
    }
}
