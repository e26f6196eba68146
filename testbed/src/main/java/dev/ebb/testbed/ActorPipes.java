package dev.ebb.testbed;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** The parent's end of the pipes to a {@link ActorProcess}. Calls take turns, and run there under one thread name. */
final class ActorPipes {
    private final Pipes pipes;
    private final Sockets sockets;

    private ActorPipes(Pipes pipes, String threadName) {
        this.pipes = pipes;
        sockets = (Sockets) Proxy.newProxyInstance(
                Sockets.class.getClassLoader(),
                new Class<?>[] {Sockets.class},
                (_, method, arguments) -> pipes.call(threadName, method.getName(), arguments));
    }

    static ActorPipes to(Process stage, String host) {
        try {
            var calls = new ObjectOutputStream(stage.getOutputStream());
            return new ActorPipes(new Pipes(host, calls, new ObjectInputStream(stage.getInputStream())), "actor");
        } catch (IOException e) {
            throw new UncheckedIOException("the actor on " + host + " did not start", e);
        }
    }

    ActorPipes as(String threadName) {
        return new ActorPipes(pipes, threadName);
    }

    <T> T ask(Question<T> question) {
        try {
            return question.putTo(sockets);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    void tell(Order order) {
        ask(sockets -> {
            order.giveTo(sockets);
            return true;
        });
    }

    interface Question<T> {
        T putTo(Sockets sockets) throws IOException;
    }

    interface Order {
        void giveTo(Sockets sockets) throws IOException;
    }

    private record Pipes(String host, ObjectOutputStream calls, ObjectInputStream results) {
        synchronized @Nullable Object call(String threadName, String method, Object[] arguments)
                throws IOException, ClassNotFoundException {
            calls.reset();
            calls.writeObject(threadName);
            calls.writeObject(method);
            calls.writeObject(arguments);
            calls.flush();
            Object result = results.readObject();
            if (result instanceof Throwable failure) {
                throw new IOException(method + " on " + host + ": " + failure, failure);
            }
            return result;
        }
    }
}
