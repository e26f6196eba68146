package dev.ebb.testbed;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;

/**
 * An actor's process. It reads a thread name, a method of {@link Sockets} and its arguments from stdin, and writes the
 * result or the exception to stdout. It ends with its stdin, so it never outlives its parent.
 */
final class ActorProcess {
    private ActorProcess() {}

    static void main() {
        // Java doesn't pass a new name of the main thread on to the kernel.
        new Thread(ActorProcess::obey).start();
    }

    private static void obey() {
        var sockets = new RealSockets();
        try {
            var results = new ObjectOutputStream(System.out);
            results.flush();
            var calls = new ObjectInputStream(System.in);
            while (true) {
                Thread.currentThread().setName((String) calls.readObject());
                Method method = method((String) calls.readObject());
                try {
                    results.writeObject(method.invoke(sockets, (Object[]) calls.readObject()));
                } catch (InvocationTargetException e) {
                    results.writeObject(e.getCause());
                }
                results.reset();
                results.flush();
            }
        } catch (IOException _) {
            System.exit(0);
        } catch (ReflectiveOperationException | RuntimeException e) {
            System.err.println("actor: " + e);
            System.exit(1);
        }
    }

    private static Method method(String name) {
        return Arrays.stream(Sockets.class.getMethods())
                .filter(method -> method.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
