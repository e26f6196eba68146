package dev.ebb.controller.map;
import com.google.common.base.Preconditions;
import org.jspecify.annotations.Nullable;

import com.carrotsearch.hppc.BitMixer;
import com.carrotsearch.hppc.ObjectHashSet;
/** The halves by their sides. It holds no key beside each, as a map would. */
final class SideIndex {
    private final ObjectHashSet<Object> halves = new ObjectHashSet<>() {
        @Override
        protected int hashKey(Object key) {
            return BitMixer.mixPhi(side(key).hashCode());
        }

        @Override
        protected boolean equals(Object one, Object other) {
            return side(one).equals(side(other));
        }
    };

    private static EdgeSide side(Object key) {
        return key instanceof SideTotals half ? half.side() : (EdgeSide) key;
    }

    @Nullable SideTotals find(EdgeSide side) {
        int index = halves.indexOf(side);
        return halves.indexExists(index) ? (SideTotals) halves.indexGet(index) : null;
    }

    /** Throws an {@link IllegalArgumentException} if it has one of that side. */
    void add(SideTotals half) {
        Preconditions.checkArgument(halves.add(half), "a half is there twice");
    }

    void remove(SideTotals half) {
        halves.remove(half);
    }

    int size() {
        return halves.size();
    }
}
