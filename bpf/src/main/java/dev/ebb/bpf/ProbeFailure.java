package dev.ebb.bpf;

/** The probe can't run here. The message is one line, with the cause and the cure. */
public final class ProbeFailure extends RuntimeException {
    private final String verifierLog;

    ProbeFailure(String message) {
        this(message, "");
    }

    ProbeFailure(String message, String verifierLog) {
        super(message);
        this.verifierLog = verifierLog;
    }

    /** All that the kernel's verifier said; empty if it was not the cause. */
    public String verifierLog() {
        return verifierLog;
    }
}
