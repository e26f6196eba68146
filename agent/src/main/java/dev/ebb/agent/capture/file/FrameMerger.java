package dev.ebb.agent.capture.file;

import dev.ebb.wire.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The frames of several sources in order of time. A file is open only while the merge is within its span. */
public final class FrameMerger implements AutoCloseable {
    public static final int MAX_OPEN = 256;

    private record Waiting(CaptureSource source, long start) {}

    private final CaptureStats stats;
    private final Queue<Waiting> waiting = new ArrayDeque<>();
    private final Queue<CaptureFile> open = new PriorityQueue<>((a, b) -> a.frame.time == b.frame.time
            ? Integer.compare(a.frame.lane, b.frame.lane)
            : Long.compare(a.frame.time, b.frame.time));
    private final BitSet lanes = new BitSet();
    private @Nullable CaptureFile current;
    private long bytesOfEnded;

    public FrameMerger(List<CaptureSource> sources, CaptureStats stats) {
        this.stats = stats;
        List<Waiting> files = new ArrayList<>();
        try {
            for (CaptureSource source : sources) {
                if (start(source, sources.size() == 1) instanceof CaptureFile file) {
                    if (source.size().isPresent() && sources.size() > 1) {
                        files.add(new Waiting(source, file.frame.time));
                        file.close();
                    } else {
                        admit(file);
                    }
                }
            }
        } catch (Failure e) {
            close();
            throw e;
        }
        files.sort(Comparator.comparingLong(Waiting::start));
        waiting.addAll(files);
    }

    /** The next frame, which is valid until the next call; null at the end. */
    public @Nullable Frame next() {
        if (current instanceof CaptureFile file) {
            if (!file.advance()) {
                lanes.clear(file.frame.lane);
                end(file);
            } else if (open.isEmpty() && !isDue(file.frame.time)) {
                return file.frame;
            } else {
                open.add(file);
            }
            current = null;
        }
        while (isDue(open.isEmpty() ? Long.MAX_VALUE : open.element().frame.time)) {
            if (start(waiting.remove().source, false) instanceof CaptureFile file) {
                admit(file);
            }
        }
        current = open.poll();
        return current == null ? null : current.frame;
    }

    public long bytesRead() {
        return bytesOfEnded
                + (current == null ? 0 : current.bytesRead())
                + open.stream().mapToLong(CaptureFile::bytesRead).sum();
    }

    private boolean isDue(long time) {
        return !waiting.isEmpty() && waiting.element().start <= time;
    }

    /** Opens a source at its first frame; null if it has none. */
    private @Nullable CaptureFile start(CaptureSource source, boolean alone) {
        CaptureFile file = new CaptureFile(source);
        try {
            if (file.advance()) {
                return file;
            }
            if (alone && file.isEmpty()) { // among rotated files, the newest may well be
                throw new Failure(source.name() + " is not a pcap or pcapng capture: it is empty");
            }
        } catch (Failure e) {
            file.close();
            throw e;
        }
        end(file);
        return null;
    }

    private void admit(CaptureFile file) {
        file.frame.lane = lanes.nextClearBit(0);
        lanes.set(file.frame.lane);
        open.add(file);
        if (open.size() > MAX_OPEN) {
            throw new Failure("more than " + MAX_OPEN + " captures overlap in time; join some with mergecap -I none");
        }
    }

    private void end(CaptureFile file) {
        bytesOfEnded += file.bytesRead();
        file.account(stats);
        file.close();
    }

    @Override
    public void close() {
        open.forEach(CaptureFile::close);
        if (current != null) {
            current.close();
        }
    }
}
