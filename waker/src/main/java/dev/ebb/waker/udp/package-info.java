/** Holds and relays datagrams. */
@NullMarked
package dev.ebb.waker.udp;

import org.jspecify.annotations.NullMarked;
