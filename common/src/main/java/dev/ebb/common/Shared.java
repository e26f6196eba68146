package dev.ebb.common;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;

/**
 * Lets equal values be one object, for what thousands of pods or edges have in common. Comparing those is quick too. It is also for
 * texts of which each pod has its own, since every collection of the heap goes through all that {@link String#intern} holds.
 */
public final class Shared {
    private static final Interner<Object> VALUES = Interners.newWeakInterner();

    private Shared() {}

    /** The value must never change, and a collection must be used by its interface. */
    @SuppressWarnings("unchecked") // what equals it is of its type
    public static <T> T of(T value) {
        return (T) VALUES.intern(value);
    }
}
