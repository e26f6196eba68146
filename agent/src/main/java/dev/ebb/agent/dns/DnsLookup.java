package dev.ebb.agent.dns;

import dev.ebb.common.Address;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.xbill.DNS.AAAARecord;
import org.xbill.DNS.ARecord;
import org.xbill.DNS.CNAMERecord;
import org.xbill.DNS.Flags;
import org.xbill.DNS.Message;
import org.xbill.DNS.Name;
import org.xbill.DNS.Rcode;
import org.xbill.DNS.Record;
import org.xbill.DNS.Section;

/** The name that a client asked for, in lower case and printable, and the addresses that it was given. */
public record DnsLookup(String name, List<Address> addresses) {
    public static final int PORT = 53;

    private static final int MAX_ALIASES = 16;

    /** The lookups that the payload of one packet answers. What is cut off or is no DNS answers none. */
    public static List<DnsLookup> in(ByteBuffer payload, boolean tcp) {
        List<DnsLookup> lookups = new ArrayList<>(1);
        ByteBuffer rest = payload.slice();
        // Over TCP each message follows its length, which some servers send in a segment of its own.
        while (tcp && rest.remaining() > 2 && Short.toUnsignedInt(rest.getShort(0)) <= rest.remaining() - 2) {
            int length = Short.toUnsignedInt(rest.getShort(0));
            read(rest.slice(2, length)).ifPresent(lookups::add);
            rest = rest.slice(2 + length, rest.remaining() - 2 - length);
        }
        return lookups.isEmpty() ? read(payload.slice()).stream().toList() : lookups;
    }

    private static Optional<DnsLookup> read(ByteBuffer bytes) {
        Message message;
        try {
            message = new Message(bytes);
        } catch (IOException | IllegalArgumentException _) {
            return Optional.empty();
        }
        if (!message.getHeader().getFlag(Flags.QR)
                || message.getRcode() != Rcode.NOERROR
                || message.getQuestion() == null) {
            return Optional.empty();
        }
        List<Record> answers = message.getSection(Section.ANSWER);
        Name asked = message.getQuestion().getName();
        Name name = asked;
        for (int i = 0; i < MAX_ALIASES && aliasOf(name, answers) instanceof Name alias; i++) {
            // A server that walks the search domains for its client answers with an alias of the name without them.
            if (asked.toString()
                    .regionMatches(
                            true, 0, alias.toString(), 0, alias.toString().length())) {
                asked = alias;
            }
            name = alias;
        }
        List<Address> addresses = new ArrayList<>();
        for (Record answer : answers) {
            if (answer.getName().equals(name) && answer instanceof ARecord v4) {
                addresses.add(Address.of(v4.getAddress()));
            } else if (answer.getName().equals(name) && answer instanceof AAAARecord v6) {
                addresses.add(Address.of(v6.getAddress()));
            }
        }
        return addresses.isEmpty()
                ? Optional.empty()
                : Optional.of(new DnsLookup(asked.canonicalize().toString(true), addresses));
    }

    private static @Nullable Name aliasOf(Name name, List<Record> answers) {
        for (Record answer : answers) {
            if (answer instanceof CNAMERecord alias && alias.getName().equals(name)) {
                return alias.getTarget();
            }
        }
        return null;
    }
}
