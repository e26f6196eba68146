package dev.ebb.operator.webhook;

import com.google.common.base.Ascii;
import dev.ebb.kube.meta.NamePatterns;
import java.util.List;

/** Tells the API server's users apart. */
final class Users {
    /** Clusters that have such an account give it to people. */
    static final String ADMIN = "system:admin";

    /** Kubernetes' own users, and those of the control planes of EKS and AKS. */
    private static final List<String> PROGRAMS = List.of("system:*", "eks:*", "aksService", "hcpService");

    private static final int MAX_TEXT = 253;

    private Users() {}

    /** {@code programs} are further users that are not. */
    static boolean isPerson(String user, List<String> programs) {
        return !user.isEmpty()
                && (user.equals(ADMIN) || !NamePatterns.match(PROGRAMS, user))
                && !NamePatterns.match(programs, user);
    }

    /** A name that a user has chosen, fit for an annotation. */
    static String plain(String text) {
        return Ascii.truncate(text, MAX_TEXT, "...").replaceAll("[\\p{Cc}\\p{Cf}]", "?");
    }
}
