package dev.ebb.kube;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.net.InetAddresses;
import dev.ebb.common.Address;
import dev.ebb.common.Cidr;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code HTTPS_PROXY} and {@code NO_PROXY}, read as Go and so kubectl reads them. */
final class ProxyVariables {
    private static final String NEVER_PROXIED = "localhost,127.0.0.0/8,::1,";

    private ProxyVariables() {}

    /** Empty for none. {@code host} is as in a URL. */
    static String proxyFor(@Nullable String host, int port, Map<String, String> environment) {
        String bare = withoutBrackets(Strings.nullToEmpty(host).toLowerCase(Locale.ROOT));
        boolean direct = Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToStream(NEVER_PROXIED + variable("NO_PROXY", environment).toLowerCase(Locale.ROOT))
                .anyMatch(each ->
                        exempts(withoutBrackets(each.replaceFirst("^([^:]*|\\[.*]):" + port + "$", "$1")), bare));
        return direct ? "" : variable("HTTPS_PROXY", environment);
    }

    private static String variable(String name, Map<String, String> environment) {
        String value = environment.getOrDefault(name, "");
        return value.isEmpty() ? environment.getOrDefault(name.toLowerCase(Locale.ROOT), "") : value;
    }

    private static String withoutBrackets(String host) {
        return host.replaceFirst("^\\[(.*)]$", "$1");
    }

    private static boolean exempts(String entry, String host) {
        if (entry.equals("*")) {
            return true;
        }
        if (!InetAddresses.isInetAddress(host)) {
            return entry.equals(host) || host.endsWith("." + entry.replaceFirst("^\\*?\\.", ""));
        }
        try {
            Address address = Address.parse(host);
            return entry.contains("/")
                    ? Cidr.parse(entry).contains(address)
                    : Address.parse(entry).equals(address);
        } catch (IllegalArgumentException _) {
            return false; // the entry is a name
        }
    }
}
