/** Joins the reports of all agents into the network map and the idle timers, and answers for them. */
@NullMarked
package dev.ebb.controller;

import org.jspecify.annotations.NullMarked;
