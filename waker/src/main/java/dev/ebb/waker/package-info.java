/**
 * Stands in for sleeping workloads. One thread, the {@code Switchboard}'s, owns every caller's socket; the link has
 * threads of its own, so that no handshake delays a caller. They meet only in the {@code Mailbox}.
 */
@NullMarked
package dev.ebb.waker;

import org.jspecify.annotations.NullMarked;
