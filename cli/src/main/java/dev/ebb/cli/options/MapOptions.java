package dev.ebb.cli.options;

import com.google.common.collect.Multimap;
import com.google.common.collect.Multimaps;
import dev.ebb.common.Cidr;
import dev.ebb.common.IgnoreRule;
import dev.ebb.inventory.Inventory;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** The user's own names and classes. */
public final class MapOptions {
    record NamedRange(String name, Cidr range) {
        static NamedRange parse(String text) {
            String[] parts = text.strip().split("=", 2);
            if (parts.length != 2 || !parts[0].matches("[\\w.-]{1,253}")) {
                throw new IllegalArgumentException("'" + text + "' is not NAME=CIDR, such as office=192.0.2.0/24");
            }
            return new NamedRange(parts[0], Cidr.parse(parts[1]));
        }
    }

    @Option(
            names = "--range",
            split = ",",
            paramLabel = "NAME=CIDR",
            converter = Ranges.class,
            description = "Show these addresses as one peer. May be repeated.")
    private List<NamedRange> ranges = new ArrayList<>();

    @Option(
            names = "--ignore",
            split = ";",
            paramLabel = "RULE",
            converter = Rules.class,
            description =
                    "Traffic that is not use, such as from=monitoring/uptime,to=shop/*,port=8080. from and to may also be ranges. May be repeated.")
    private List<IgnoreRule> ignored = new ArrayList<>();

    public Inventory named(Inventory inventory) {
        ranges.forEach(named -> inventory.nameRange(named.name, named.range));
        return inventory;
    }

    /** By name. */
    public Multimap<String, Cidr> ranges() {
        return Multimaps.transformValues(Multimaps.index(ranges, NamedRange::name), NamedRange::range);
    }

    public List<IgnoreRule> ignored() {
        return ignored;
    }

    static final class Ranges implements ITypeConverter<NamedRange> {
        @Override
        public NamedRange convert(String text) throws Exception {
            return Converters.of(NamedRange::parse).convert(text);
        }
    }

    static final class Rules implements ITypeConverter<IgnoreRule> {
        @Override
        public IgnoreRule convert(String text) throws Exception {
            return Converters.of(IgnoreRule::parse).convert(text);
        }
    }
}
