package dev.ebb.controller.totals;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.ebb.api.rule.WakerCost;
import dev.ebb.common.ResourceRequests;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/**
 * So much of each resource, at one time or multiplied by hours.
 *
 * @param count of sleeping rules
 * @param memory in GiB, as is {@code storage}
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Amounts(double count, double cpu, double memory, double gpu, double storage) {
    public static final Amounts NONE = new Amounts(0, 0, 0, 0, 0);
    public static final double GIB = 1L << 30;

    /** What clouds charge for each, roughly, beside a CPU. */
    public static final Amounts WEIGHTS = new Amounts(0, 1, 1 / WakerCost.GIB_PER_CORE, 30, 1 / 250.0);

    public static Amounts of(ResourceRequests requests, double gpus) {
        return new Amounts(0, requests.cpus(), requests.memoryBytes() / GIB, gpus, 0);
    }

    public Amounts with(Amounts other, DoubleBinaryOperator each) {
        return new Amounts(
                each.applyAsDouble(count, other.count),
                each.applyAsDouble(cpu, other.cpu),
                each.applyAsDouble(memory, other.memory),
                each.applyAsDouble(gpu, other.gpu),
                each.applyAsDouble(storage, other.storage));
    }

    public Amounts map(DoubleUnaryOperator each) {
        return with(NONE, (own, _) -> each.applyAsDouble(own));
    }

    public Amounts plus(Amounts other) {
        return with(other, Double::sum);
    }

    public Amounts minus(Amounts other) {
        return plus(other.times(-1));
    }

    public Amounts times(double factor) {
        return map(each -> each * factor);
    }

    /** What it comes to at so much for one of each. */
    public double at(Amounts prices) {
        return cpu * prices.cpu + memory * prices.memory + gpu * prices.gpu + storage * prices.storage;
    }

    public double weight() {
        return at(WEIGHTS);
    }

    public Amounts withoutStorage() {
        return new Amounts(count, cpu, memory, gpu, 0);
    }

    public Amounts counting(double number) {
        return new Amounts(number, cpu, memory, gpu, storage);
    }
}
