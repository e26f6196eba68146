package dev.ebb.monitor;

/** A part of a daemon that has something to show. It is asked at each scrape, on a thread for that alone. */
public interface Metrics {
    void addTo(Scrape scrape);
}
