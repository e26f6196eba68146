/** Who held which address, when: pods, owners, Services and nodes, live or from a file. */
@NullMarked
package dev.ebb.inventory;

import org.jspecify.annotations.NullMarked;
