package dev.ebb.kube.meta;

import java.util.regex.Pattern;

/** Knows the labels that controllers put on pods. */
public final class PodLabels {
    private static final Pattern OF_ONE_POD = Pattern.compile(
            "(.*/)?(.*-hash|pod-template-generation|pod-name|pod-index|job-name|controller-uid|job-completion-index)");

    private PodLabels() {}

    /** Whether it differs from pod to pod, from run to run, or from release to release. */
    public static boolean isOfOnePod(String key) {
        return OF_ONE_POD.matcher(key).matches();
    }
}
