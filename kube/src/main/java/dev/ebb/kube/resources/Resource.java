package dev.ebb.kube.resources;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/** What is sized: CPU in millicores, and memory in bytes. */
public enum Resource {
    @JsonProperty("cpu")
    CPU("cpu", 1, 10),
    @JsonProperty("memory")
    MEMORY("memory", 1 << 20, 16 << 20);

    /** As Kubernetes names it. */
    public final String key;

    /** What an amount is rounded up to. */
    private final long step;

    /** The least that is recommended, unless a guardrail says otherwise. */
    public final long least;

    Resource(String key, long step, long least) {
        this.key = key;
        this.step = step;
        this.least = least;
    }

    public long round(double amount) {
        return (long) Math.ceil(Math.min(amount, (double) Bounds.MOST) / step) * step;
    }

    /** -1 if it is absent or malformed. */
    public long parse(String quantity) {
        return Math.min(PodRequests.amount(quantity, key), Bounds.MOST);
    }

    /** An exact quantity; empty for 0. */
    public String text(long amount) {
        if (amount == 0) {
            return "";
        }
        if (this == CPU) {
            return amount % 1000 == 0 ? Long.toString(amount / 1000) : amount + "m";
        }
        int power = Math.min(Long.numberOfTrailingZeros(amount) / 10, 3);
        return (amount >> (10 * power)) + List.of("", "Ki", "Mi", "Gi").get(power);
    }

    /** For people. */
    public String rough(long amount) {
        return amount == 0 ? "none" : text(round((double) amount));
    }
}
