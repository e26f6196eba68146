package dev.ebb.demo;

import dev.ebb.common.Peers;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** For a pipe: a line for each change as it happens, and the board at the end. */
final class Narration implements Screen {
    private final PrintWriter out;
    private final Set<String> edges = new HashSet<>();
    private final Map<Peer, Idleness.State> states = new HashMap<>();
    private @Nullable Scene scene;

    Narration(PrintWriter out) {
        this.out = out;
    }

    @Override
    public void show(View view) {
        if (scene != view.scene()) {
            scene = view.scene();
            say(view, scene.caption);
        }
        for (Edge edge : view.edges()) {
            String text = Peers.text(edge.getClient()) + " -> " + Board.server(edge) + " (" + edge.getClass_() + ")";
            if (edges.add(text)) {
                say(view, "  new edge " + text);
            }
        }
        for (Idleness workload : view.workloads()) {
            Idleness.State before = states.put(Board.peer(workload), workload.getState());
            if (workload.getState() != (before == null ? Idleness.State.UNKNOWN : before)) {
                say(
                        view,
                        "  " + Peers.text(Board.peer(workload)) + " is " + workload.getState() + ": "
                                + workload.getReason());
            }
        }
    }

    @Override
    public void finish(View view) {
        new Board(false).lines(view).forEach(out::println);
        out.flush();
    }

    private void say(View view, String text) {
        out.printf("%3ss  %s%n", view.elapsed().toSeconds(), text);
        out.flush();
    }
}
