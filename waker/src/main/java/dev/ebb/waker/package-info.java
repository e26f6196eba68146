/** Stands in for sleeping workloads. The thread of the {@code EventLoop} owns every caller's socket. The link has threads of its own, so that no handshake delays a caller. */
@NullMarked
package dev.ebb.waker;

import org.jspecify.annotations.NullMarked;
