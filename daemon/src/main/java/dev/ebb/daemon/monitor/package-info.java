/** What a daemon shows to the kubelet and to Prometheus. Every metric is read when it is scraped. */
@NullMarked
package dev.ebb.daemon.monitor;

import org.jspecify.annotations.NullMarked;
