/** An example of a program that consumes what Ebb finds. */
@NullMarked
package dev.ebb.example;

import org.jspecify.annotations.NullMarked;
