package dev.ebb.agent;

/** A {@code ReportRequest} in protobuf's wire format. */
@SuppressWarnings("ArrayRecordComponent") // It is handed on once, and never compared.
public record EncodedReport(byte[] bytes, boolean hasHeartbeat) {}
