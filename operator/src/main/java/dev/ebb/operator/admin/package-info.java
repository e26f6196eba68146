/** What the commands do to rules, through the Kubernetes API alone. */
@NullMarked
package dev.ebb.operator.admin;

import org.jspecify.annotations.NullMarked;
