package dev.ebb.controller.apps;

import dev.ebb.v1.Timeline.Step;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.BitSet;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One workload's week, in two bits a minute: the number of its {@link Step}. Minutes count from 1970, and lie in a ring
 * of blocks that are made as they are needed. A block has the low bits of its minutes, and then the high bits.
 */
final class MinuteHistory {
    static final int WEEK = 7 * 24 * 60;
    static final int PER_BLOCK = 1024;
    static final int BLOCKS = Math.ceilDiv(WEEK, PER_BLOCK) + 1;

    private static final int WORDS = PER_BLOCK / Long.SIZE;

    private final long[] @Nullable [] blocks = new long[BLOCKS][];
    private final int[] numbers = new int[BLOCKS];

    /** A bit for each slot of the ring that has changed. */
    private int unsaved;

    static int of(Instant time) {
        return Math.clamp(time.getEpochSecond() / 60, 0, Integer.MAX_VALUE - WEEK);
    }

    static Instant start(int minute) {
        return Instant.ofEpochSecond(minute * 60L);
    }

    void use(int minute) {
        set(minute, Step.USED_VALUE);
    }

    /** Notes that all of a minute was covered. Use stays use. */
    void cover(int minute, boolean chatter) {
        set(minute, chatter ? Step.CHATTER_VALUE : Step.QUIET_VALUE);
    }

    private void set(int minute, int step) {
        int number = minute / PER_BLOCK;
        int slot = number % BLOCKS;
        long[] block = blocks[slot];
        if (block == null || numbers[slot] < number) {
            block = blocks[slot] = new long[2 * WORDS];
            numbers[slot] = number;
        }
        int word = minute % PER_BLOCK / Long.SIZE;
        long bit = 1L << minute;
        int old = ((block[word] & bit) == 0 ? 0 : 1) + ((block[WORDS + word] & bit) == 0 ? 0 : 2);
        if (numbers[slot] == number && step > old) {
            block[word] = (step & 1) == 0 ? block[word] & ~bit : block[word] | bit;
            block[WORDS + word] |= (step & 2) == 0 ? 0 : bit;
            unsaved |= 1 << slot;
        }
    }

    /** Turns the chatter before a minute into use. */
    void doubtChatter(int until) {
        for (int slot = 0; slot < BLOCKS; slot++) {
            if (blocks[slot] instanceof long[] block) {
                for (int word = 0; word < WORDS; word++) {
                    int minutes = until - numbers[slot] * PER_BLOCK - word * Long.SIZE;
                    long mask = minutes <= 0 ? 0 : minutes >= Long.SIZE ? -1 : (1L << minutes) - 1;
                    long chatter = block[WORDS + word] & ~block[word] & mask;
                    block[word] |= chatter;
                    unsaved |= chatter == 0 ? 0 : 1 << slot;
                }
            }
        }
    }

    /** What has left the ring reads as unobserved. */
    ActivitySeries read(int from, int until) {
        int first = from / PER_BLOCK;
        long[] used = new long[(until / PER_BLOCK - first + 1) * WORDS];
        long[] chatter = new long[used.length];
        long[] unobserved = new long[used.length];
        for (int word = 0; word < used.length; word++) {
            int number = first + word / WORDS;
            long[] block = numbers[number % BLOCKS] == number ? blocks[number % BLOCKS] : null;
            long low = block == null ? 0 : block[word % WORDS];
            long high = block == null ? 0 : block[WORDS + word % WORDS];
            used[word] = low & high;
            chatter[word] = ~low & high;
            unobserved[word] = ~(low | high);
        }
        int start = from % PER_BLOCK;
        int end = start + until - from;
        return new ActivitySeries(
                until - from,
                BitSet.valueOf(used).get(start, end),
                BitSet.valueOf(chatter).get(start, end),
                BitSet.valueOf(unobserved).get(start, end));
    }

    /** Hands over each block that has changed since the last call, with its number. */
    void takeUnsaved(ObjIntConsumer<byte[]> to) {
        for (int slot = 0; unsaved != 0; slot++, unsaved >>>= 1) {
            if ((unsaved & 1) != 0 && blocks[slot] instanceof long[] block) {
                ByteBuffer bytes = ByteBuffer.allocate(block.length * Long.BYTES);
                bytes.asLongBuffer().put(block);
                to.accept(bytes.array(), numbers[slot]);
            }
        }
    }

    /** A block of the wrong size is left out, and so reads as unobserved. */
    void storeAllAgain() {
        unsaved = (1 << BLOCKS) - 1;
    }

    void restore(int number, byte[] bytes) {
        if (bytes.length == 2 * WORDS * Long.BYTES) {
            long[] block = new long[2 * WORDS];
            ByteBuffer.wrap(bytes).asLongBuffer().get(block);
            blocks[number % BLOCKS] = block;
            numbers[number % BLOCKS] = number;
        }
    }
}
