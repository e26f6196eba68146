package dev.ebb.controller.ingest;
import dev.ebb.inventory.ChangeMarks;
import java.util.BitSet;
import java.time.Instant;
import dev.ebb.inventory.Inventory;

import dev.ebb.controller.naming.Call;
/** When something last changed that bears on the name of a call, by the call's {@link ChangeMarks}. */
final class CallMarks {
    private static final int MARK = (1 << ChangeMarks.BITS) - 1;

    /** For so many seconds after a change, a name may still depend on the traffic's time. */
    private static final long SETTLES_WITHIN = Inventory.SETTLES_WITHIN.toSeconds() + 1;

    /** Unsigned. */
    private final int[] changedSecond = new int[MARK + 1];

    /** From the top: the marks of the client and of the server, and then those of their addresses. */
    static long ofEnds(Call call, Inventory inventory) {
        return ((long) call.client().mark(inventory) << (3 * ChangeMarks.BITS))
                | ((long) call.server().mark(inventory) << (2 * ChangeMarks.BITS))
                | ((long) ChangeMarks.of(call.client().address()) << ChangeMarks.BITS)
                | ChangeMarks.of(call.server().address());
    }

    /** One of four marks in a long, counted from the top. */
    static int mark(long marks, int index) {
        return (int) (marks >>> ((3 - index) * ChangeMarks.BITS)) & MARK;
    }

    /** The marks of the client and the server, and then these two. */
    static long with(long ends, int third, int fourth) {
        return (ends & (-1L << (2 * ChangeMarks.BITS))) | ((long) third << ChangeMarks.BITS) | (fourth & MARK);
    }

    void changed(BitSet marks, Instant now) {
        marks.stream().forEach(mark -> changedSecond[mark] = (int) now.getEpochSecond());
    }

    /** Whether a name that the edge had in this second is still its name. */
    boolean areSettledSince(AgentEdge edge, long second) {
        long latest = Integer.toUnsignedLong(changedSecond[edge.portMark()]);
        for (int index = 0; index < 4; index++) {
            latest = Math.max(latest, Integer.toUnsignedLong(changedSecond[mark(edge.endMarks(), index)]));
        }
        return latest + SETTLES_WITHIN < second;
    }
}
