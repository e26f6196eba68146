package dev.ebb.bench.players;

import java.io.IOException;

/** Where a {@link PodPlayer}'s pods run. */
public interface ContainerRuntime {
    /** The pods are on no node, and have no containers. */
    ContainerRuntime NONE = new ContainerRuntime() {
        @Override
        public String node() {
            return "";
        }

        @Override
        public String start(String podUid) {
            return "";
        }

        @Override
        public void stop(String podUid) {}
    };

    String node();

    /** Returns the container's id, or nothing if it has none. */
    String start(String podUid) throws IOException;

    void stop(String podUid) throws IOException;
}
