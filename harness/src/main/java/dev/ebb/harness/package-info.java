/** What tests share: the conditions for a kernel, the lab, and the check of generated files. */
@NullMarked
package dev.ebb.harness;

import org.jspecify.annotations.NullMarked;
