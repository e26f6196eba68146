/** The probe in C, and the Java that loads and reads it. */
@NullMarked
package dev.ebb.bpf;

import org.jspecify.annotations.NullMarked;
