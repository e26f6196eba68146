package dev.ebb.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import picocli.CommandLine;

/** Ends the process with one line when any thread runs out of memory. */
final class OutOfMemory implements Thread.UncaughtExceptionHandler {
    /** Made beforehand, as there may be no room for it then. */
    private final byte[] line = ("ebb: out of memory, with a heap of "
                    + (Runtime.getRuntime().maxMemory() >> 20)
                    + " MiB; allow more with a variable such as JAVA_OPTS=-Xmx4g\n")
            .getBytes(UTF_8);

    @Override
    public synchronized void uncaughtException(Thread thread, Throwable thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof OutOfMemoryError) {
                System.err.write(line, 0, line.length);
                Runtime.getRuntime().halt(CommandLine.ExitCode.SOFTWARE);
            }
        }
        System.err.println("ebb: the thread " + thread.getName() + " failed");
        thrown.printStackTrace(System.err);
    }
}
