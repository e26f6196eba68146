package dev.ebb.controller.rules;

/** Where a rule's workloads stand. */
public enum Phase {
    AWAKE("Awake"),
    STOPPING("Stopping"),
    ASLEEP("Asleep"),
    WAKING("Waking");

    private final String text;

    Phase(String text) {
        this.text = text;
    }

    /** A phase that is not known is taken as one that restores. */
    static Phase read(String text) {
        for (Phase phase : values()) {
            if (phase.text.equals(text)) {
                return phase;
            }
        }
        return text.isEmpty() ? AWAKE : WAKING;
    }

    /** As in a status. */
    public String text() {
        return text;
    }
}
