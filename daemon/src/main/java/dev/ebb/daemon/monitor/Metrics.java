package dev.ebb.daemon.monitor;

/**
 * A part of a daemon that has something to show. It is asked at each scrape: on one thread for those that
 * {@linkplain Scrape#mayName may name things}, and on another for the rest.
 */
public interface Metrics {
    void addTo(Scrape scrape);
}
