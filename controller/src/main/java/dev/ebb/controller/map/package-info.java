/** The network map. The client's and the server's view of an edge are each a side, or half, and are joined here. */
@NullMarked
package dev.ebb.controller.map;

import org.jspecify.annotations.NullMarked;
