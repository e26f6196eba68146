/** Groups workloads into applications, keeps a week of their activity, and draws advice from both. */
@NullMarked
package dev.ebb.controller.apps;

import org.jspecify.annotations.NullMarked;
