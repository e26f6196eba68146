/** Fills an inventory with Kubernetes objects, from an API server or from files. */
@NullMarked
package dev.ebb.inventory.read;

import org.jspecify.annotations.NullMarked;
