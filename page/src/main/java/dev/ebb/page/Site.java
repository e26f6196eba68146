package dev.ebb.page;

import io.grpc.Channel;

/** What a {@link PageServer} shows, and to whom. */
public record Site(Channel api, Source source, Entrance entrance) {
    public enum Source {
        LIVE,
        /** Its clock stands still between answers. */
        CAPTURE
    }
}
