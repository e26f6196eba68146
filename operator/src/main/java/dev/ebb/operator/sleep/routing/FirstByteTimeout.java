package dev.ebb.operator.sleep.routing;

import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WorkloadView;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** How long the waker waits for a caller to say what it wants, before it takes silence for waiting on the server. */
final class FirstByteTimeout {
    /** FTP, SSH, Telnet, SMTP, POP3, IMAP, MySQL, NATS and VNC. */
    private static final Set<Integer> SERVER_FIRST_PORTS =
            Set.of(21, 22, 23, 25, 110, 143, 587, 1025, 2222, 3306, 4222, 5900);

    private static final Pattern SERVER_FIRST =
            Pattern.compile("\\b(s?ftp|ssh|telnet|smtp|pop3|imap|mysql|mariadb|nats|vnc)\\b");
    private static final Set<Integer> HTTP_PORTS = Set.of(80, 443, 3000, 8000, 8080, 8443);
    private static final Pattern HTTP = Pattern.compile("http|h2c|grpc|web|metrics");

    private FirstByteTimeout() {}

    /** {@code target} is the pods' own port, or 0. */
    static Duration timeout(ServiceView.Port port, int target, List<WorkloadView> servers) {
        String names = String.join(" ", port.name(), port.target(), port.appProtocol());
        if (SERVER_FIRST.matcher(names).find()
                || SERVER_FIRST_PORTS.contains(port.number())
                || SERVER_FIRST_PORTS.contains(target)) {
            return Duration.ofMillis(150);
        }
        boolean http = HTTP.matcher(names).find()
                || HTTP_PORTS.contains(port.number())
                || HTTP_PORTS.contains(target)
                || servers.stream()
                        .map(each -> each.template().httpPorts())
                        .anyMatch(
                                probed -> probed.contains(port.target()) || probed.contains(Integer.toString(target)));
        return Duration.ofSeconds(http ? 10 : 3);
    }
}
