/** A small shop on one machine, observed by a real agent and controller. */
@NullMarked
package dev.ebb.demo;

import org.jspecify.annotations.NullMarked;
