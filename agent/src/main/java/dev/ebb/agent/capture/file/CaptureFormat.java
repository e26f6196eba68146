package dev.ebb.agent.capture.file;

import java.io.IOException;

/** A container of frames. */
sealed interface CaptureFormat permits Pcap, Pcapng {
    /** Reads the next frame, or returns false if the file ends cleanly before it. */
    boolean read(Frame frame) throws IOException;

    /** How many packets the capturing program has said that it missed. */
    default long dropped() {
        return 0;
    }
}
