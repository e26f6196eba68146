package dev.ebb.controller.changes;

/** Something that has a row in one of the store's two large tables. */
public interface TrackedRow {
    /** How many numbers {@link #copyTo} writes. */
    int CELLS = 6;

    /** What {@link DirtyRows} knows of a row. Its owner only keeps it. */
    final class State {
        boolean listed;
        boolean removed;

        /** Only the store's thread reads or writes this. */
        boolean stored;

        public boolean isRemoved() {
            return removed;
        }

        /** For a row that was read from the store. */
        public void markStored() {
            stored = true;
        }
    }

    State rowState();

    /** Writes the numbers that change. */
    void copyTo(long[] cells, int at);
}
