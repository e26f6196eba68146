package dev.ebb.agent.resolve;

import org.jspecify.annotations.Nullable;

/** Which pod each cgroup belongs to. */
public interface PodCgroups {
    /** For a capture. */
    PodCgroups NONE = new PodCgroups() {
        @Override
        public @Nullable String podOf(long cgroup) {
            return null;
        }

        @Override
        public boolean hasPod(String uid) {
            return false;
        }

        @Override
        public boolean hasPods() {
            return false;
        }

        @Override
        public long version() {
            return 0;
        }
    };

    /** The UID of the cgroup's pod; empty if it is no pod's, and null if the cgroup is not known. */
    @Nullable
    String podOf(long cgroup);

    boolean hasPod(String uid);

    /** Whether any cgroup that has been met is a pod's. */
    boolean hasPods();

    /** Grows whenever an answer may have changed. */
    long version();
}
