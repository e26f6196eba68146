/** Turns the map into NetworkPolicies, and checks given ones against it. */
@NullMarked
package dev.ebb.operator.admin.netpol;

import org.jspecify.annotations.NullMarked;
