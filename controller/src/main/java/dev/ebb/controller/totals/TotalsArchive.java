package dev.ebb.controller.totals;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.time.LocalDate;

/** Where days are kept. It is a ring, in which each day takes the place of one that is too old. Any thread may call it. */
public interface TotalsArchive {
    /** Thirteen months, and a few days. The chart's role names as many ConfigMaps. */
    int DAYS = 400;

    /** What a place holds, which is nothing at first. */
    record Entry(ByteString bytes, String version) {
        public static final Entry EMPTY = new Entry(ByteString.EMPTY, "");
    }

    Entry read(LocalDate day) throws IOException;

    /** Returns false if the place must be read again first, as when it no longer has this version. */
    boolean write(LocalDate day, ByteString bytes, String version) throws IOException;

    static String nameOf(LocalDate day) {
        return "ebb-totals-" + Math.floorMod(day.toEpochDay(), DAYS);
    }
}
