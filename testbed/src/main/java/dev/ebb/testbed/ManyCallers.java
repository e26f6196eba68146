package dev.ebb.testbed;

/** Callers from outside at up to 131,072 addresses, all those of 10.78.0.0/15, that one host can answer. */
public final class ManyCallers {
    private static final String RANGE = "10.78.0.0/15";
    private static final int FIRST = 0x0a4e_0000;
    private static final int SIZE = 1 << 17;

    private final Host server;
    private final Actor callers;

    public ManyCallers(Testbed testbed, Host server) {
        this.server = server;
        Host host = testbed.outsider("crowd");
        host.run("ip", "route", "add", "local", RANGE, "dev", "lo");
        server.run("ip", "route", "add", RANGE, "via", host.ipv4().getHostAddress());
        callers = host.actor();
    }

    /** The address of a caller, counted from 0. */
    public static String address(int caller) {
        return "10.%d.%d.%d".formatted(78 + (caller >> 16), caller >> 8 & 0xff, caller & 0xff);
    }

    /** Makes one short connection from each of some callers, one after another. */
    public void call(int port, Exchange exchange, int firstCaller, int count) {
        if (firstCaller < 0 || count > SIZE - firstCaller) {
            throw new IllegalArgumentException("a crowd has " + SIZE + " callers");
        }
        callers.callFromEach(server.ipv4(port), FIRST + firstCaller, count, exchange);
    }
}
