package dev.ebb.controller.apps;

import java.time.Instant;

/** The name of the application that a workload is in, and since when the workload has borne it. */
public record ApplicationName(String text, Instant since) {}
