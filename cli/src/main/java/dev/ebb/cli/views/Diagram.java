package dev.ebb.cli.views;

import dev.ebb.common.Peers;
import dev.ebb.common.Printable;
import dev.ebb.v1.Edge;
import dev.ebb.v1.EntryPoint;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Peer;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** A map in Graphviz's or Mermaid's language. Names appear only in labels, with all but plain characters encoded. */
public final class Diagram {
    private record Arrow(Peer from, Peer to, String label, boolean use) {}

    private final List<Arrow> arrows = new ArrayList<>();
    private final Map<Peer, String> ids = new HashMap<>();
    private final Map<String, List<Peer>> namespaces = new TreeMap<>();
    private final int gaps;

    public Diagram(GetMapResponse map) {
        for (EntryPoint entry : map.getEntryPointsList()) {
            String hosts = String.join(" ", entry.getHostsList());
            entry.getWorkloadsList().forEach(workload -> arrows.add(new Arrow(entry.getPeer(), workload, hosts, true)));
        }
        for (Edge edge : map.getEdgesList()) {
            boolean use = edge.getClass_() == Edge.Class.USE;
            String label = edge.getPort() + "/" + edge.getProtocol() + (use ? "" : " " + edge.getClass_());
            arrows.add(new Arrow(edge.getClient(), edge.getServer(), label, use));
        }
        Set<Peer> peers = new TreeSet<>(Peers.ORDER);
        peers.addAll(map.getWorkloadsList());
        map.getEntryPointsList().forEach(entry -> peers.add(entry.getPeer()));
        arrows.forEach(arrow -> peers.addAll(List.of(arrow.from, arrow.to)));
        for (Peer peer : peers) {
            ids.put(peer, "n" + ids.size());
            namespaces
                    .computeIfAbsent(peer.getNamespace(), _ -> new ArrayList<>())
                    .add(peer);
        }
        gaps = map.getGapsCount();
    }

    public void dot(PrintWriter out) {
        out.println("digraph ebb {");
        out.println("  rankdir=LR;");
        out.println("  node [shape=box, style=rounded];");
        if (gaps > 0) {
            out.println("  label=" + dotText(warning()) + ";");
        }
        namespaces.forEach((namespace, peers) -> {
            String indent = namespace.isEmpty() ? "  " : "    ";
            if (!namespace.isEmpty()) {
                out.println("  subgraph cluster_" + ids.get(peers.getFirst()) + " {");
                out.println("    label=" + dotText(namespace) + ";");
            }
            peers.forEach(peer -> out.println(indent + ids.get(peer) + " [label=" + dotText(label(peer)) + "];"));
            if (!namespace.isEmpty()) {
                out.println("  }");
            }
        });
        for (Arrow arrow : arrows) {
            out.println("  " + ids.get(arrow.from) + " -> " + ids.get(arrow.to) + " [label=" + dotText(arrow.label)
                    + (arrow.use ? "" : ", style=dashed") + "];");
        }
        out.println("}");
    }

    public void mermaid(PrintWriter out) {
        out.println("flowchart LR");
        if (gaps > 0) {
            out.println("  gaps>" + mermaidText(warning()) + "]");
        }
        namespaces.forEach((namespace, peers) -> {
            String indent = namespace.isEmpty() ? "  " : "    ";
            if (!namespace.isEmpty()) {
                out.println("  subgraph cluster_" + ids.get(peers.getFirst()) + "[" + mermaidText(namespace) + "]");
            }
            peers.forEach(peer -> out.println(indent + ids.get(peer) + "(" + mermaidText(label(peer)) + ")"));
            if (!namespace.isEmpty()) {
                out.println("  end");
            }
        });
        for (Arrow arrow : arrows) {
            out.println("  " + ids.get(arrow.from) + (arrow.use ? " -->" : " -.->")
                    + (arrow.label.isEmpty() ? "" : "|" + mermaidText(arrow.label) + "|") + " " + ids.get(arrow.to));
        }
    }

    private String warning() {
        return "Incomplete, with " + gaps + (gaps == 1 ? " gap" : " gaps") + " that the table lists";
    }

    private static String label(Peer peer) {
        return Peers.isExternal(peer) ? peer.getName() : peer.getName() + " (" + peer.getKind() + ")";
    }

    // Graphviz reads entities first and its own escapes, such as \N, afterwards.
    private static String dotText(String text) {
        return quoted(text, c -> c == '\\' ? "\\\\" : "*:_".indexOf(c) >= 0 ? Character.toString(c) : "&#" + c + ";");
    }

    // Mermaid reads labels as Markdown and HTML, and gives ":" a meaning in icons and styles.
    private static String mermaidText(String text) {
        return quoted(text, c -> "#" + c + ";");
    }

    private static String quoted(String text, IntFunction<String> encode) {
        return Printable.printable(text)
                .codePoints()
                .mapToObj(c -> Character.isLetterOrDigit(c) || " .,/()-".indexOf(c) >= 0
                        ? Character.toString(c)
                        : encode.apply(c))
                .collect(Collectors.joining("", "\"", "\""));
    }
}
