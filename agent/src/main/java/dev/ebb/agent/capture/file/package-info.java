/** Reads pcap and pcapng files, and merges their frames by time. */
@NullMarked
package dev.ebb.agent.capture.file;

import org.jspecify.annotations.NullMarked;
