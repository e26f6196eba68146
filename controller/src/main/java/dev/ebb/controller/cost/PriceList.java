package dev.ebb.controller.cost;

import com.google.common.primitives.Doubles;
import dev.ebb.controller.request.RequestValidator;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.inventory.NodeSpec;
import dev.ebb.v1.Prices;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * What one of each resource costs for an hour, as far as that is known.
 *
 * @param known 1 for each resource that has a price, and 0 for the others
 */
public record PriceList(Amounts prices, Amounts known) {
    public static final PriceList NONE = new PriceList(Amounts.NONE, Amounts.NONE);

    private static final double MAX = 1e9;

    public static PriceList of(Prices given) {
        Amounts prices = new Amounts(0, given.getCpu(), given.getMemory(), given.getGpu(), given.getStorage());
        RequestValidator.require(
                DoubleStream.of(prices.cpu(), prices.memory(), prices.gpu(), prices.storage())
                        .allMatch(PriceList::isPrice),
                "a price must be from 0 to 1,000,000,000");
        return new PriceList(
                prices,
                new Amounts(
                        0,
                        given.hasCpu() ? 1 : 0,
                        given.hasMemory() ? 1 : 0,
                        given.hasGpu() ? 1 : 0,
                        given.hasStorage() ? 1 : 0));
    }

    public static boolean isPrice(double price) {
        return price >= 0 && price <= MAX;
    }

    /**
     * Those that a node states. A price for all of it is split as OpenCost does: in the ratio of the prices of its parts,
     * which are its own or else {@code usual}, or else Ebb's {@link Amounts#WEIGHTS}.
     */
    static PriceList statedBy(NodeSpec spec, PriceList usual) {
        Prices.Builder parts = Prices.newBuilder();
        stated(spec, "cpu").ifPresent(parts::setCpu);
        stated(spec, "memory").ifPresent(parts::setMemory);
        stated(spec, "gpu").ifPresent(parts::setGpu);
        PriceList own = of(parts.build());
        Optional<Double> whole = stated(spec, "node");
        Amounts capacity = Amounts.of(spec.capacity(), spec.gpus());
        PriceList given = own.over(usual);
        Amounts ratio = given.prices.cpu() > 0 && given.lacks(capacity).isEmpty() ? given.prices : Amounts.WEIGHTS;
        return whole.isEmpty() || capacity.at(ratio) == 0
                ? own
                : new PriceList(
                        new Amounts(0, ratio.cpu(), ratio.memory(), ratio.gpu(), 0)
                                .times(whole.get() / capacity.at(ratio)),
                        new Amounts(0, 1, 1, 1, 0));
    }

    static Optional<Double> stated(NodeSpec spec, String resource) {
        return Optional.ofNullable(spec.prices().get(resource))
                .map(text -> Doubles.tryParse(text.strip()))
                .filter(PriceList::isPrice);
    }

    /**
     * A pool's mean, by which all that runs in it is priced, so that the parts add up to its nodes.
     *
     * @param priced the part of its capacity for which nodes have stated {@code money}
     * @param usual for the rest
     */
    static PriceList mean(Amounts capacity, Amounts priced, Amounts money, PriceList usual) {
        Amounts rest = capacity.minus(priced).with(usual.prices, (amount, price) -> amount * price);
        return new PriceList(
                        money.plus(rest).with(capacity, (sum, amount) -> amount > 0 ? sum / amount : 0),
                        priced.map(Math::signum))
                .over(usual);
    }

    /** These, and {@code others} where these have none. */
    PriceList over(PriceList others) {
        Amounts own = prices.with(known, (price, has) -> price * has);
        return new PriceList(
                own.plus(others.prices.with(known, (price, has) -> price * (1 - has))),
                known.with(others.known, Math::max));
    }

    public boolean isEmpty() {
        return known.weight() == 0;
    }

    /** The resources among these that have no price. */
    List<String> lacks(Amounts amounts) {
        Amounts unpriced = amounts.with(known, (amount, has) -> amount * (1 - has));
        return Stream.of(
                        Map.entry("CPU", unpriced.cpu()),
                        Map.entry("memory", unpriced.memory()),
                        Map.entry("GPUs", unpriced.gpu()),
                        Map.entry("volumes", unpriced.storage()))
                .filter(each -> each.getValue() != 0)
                .map(Map.Entry::getKey)
                .toList();
    }
}
