package dev.ebb.daemon.monitor;

/** The share of a core, or the number of cores, above which a daemon sheds load. */
public record CpuThreshold(double cores) {
    /** Reads CPU as Kubernetes writes it. Throws an {@link IllegalArgumentException} with a message for the user. */
    public static CpuThreshold parse(String text) {
        double cores = 0;
        if (text.matches("\\d{1,7}m")) {
            cores = Integer.parseInt(text, 0, text.length() - 1, 10) / 1000.0;
        } else if (text.matches("\\d{1,4}(\\.\\d{1,3})?")) {
            cores = Double.parseDouble(text);
        }
        if (cores == 0) {
            throw new IllegalArgumentException("'" + text + "' is not an amount of CPU above 0, such as 0.5 or 500m");
        }
        return new CpuThreshold(cores);
    }
}
