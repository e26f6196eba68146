package dev.ebb.testbed;

import java.io.Serializable;
import java.net.InetSocketAddress;

/** A UDP datagram that was received. */
public record Datagram(InetSocketAddress sender, int bytes) implements Serializable {}
