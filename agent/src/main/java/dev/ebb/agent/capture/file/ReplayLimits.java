package dev.ebb.agent.capture.file;

/**
 * The sizes of the tables, which bound a replay's memory.
 *
 * @param legs how many pairs of sockets are followed at once; a translated connection takes one for each of its forms
 * @param recent how many packets of each kind are remembered, to know their copies; a power of two
 * @param fragments how many fragmented TCP segments may be incomplete at once
 * @param edges how many edges between addresses are reported before they are folded
 */
public record ReplayLimits(int legs, int recent, int fragments, int edges) {
    public static final int MAX_TUNNELS = 8;

    public static final ReplayLimits DEFAULT = new ReplayLimits(100_000, 1 << 16, 4096, 20_000);
}
