package dev.ebb.agent.capture.file;

/** Why a packet was not counted. */
public enum SkipReason {
    NOT_IP("not IP", false),
    NOT_TCP_OR_UDP("neither TCP nor UDP", false),
    LINK_TYPE("of a link type other than Ethernet, Linux cooked, raw IP and loopback", true),
    SNAPPED("cut off within the headers (capture with -s 256 or more)", true),
    MALFORMED("malformed", true),
    NESTED("in more than " + ReplayLimits.MAX_TUNNELS + " tunnels", true),
    NO_TIME("dated before 1970, after 2200 or a century from the others", true);

    private final String description;
    private final boolean loss;

    SkipReason(String description, boolean loss) {
        this.description = description;
        this.loss = loss;
    }

    /** Completes "12 packets were ...". */
    public String description() {
        return description;
    }

    /** Whether such a packet may have belonged on the map. */
    boolean isLoss() {
        return loss;
    }
}
