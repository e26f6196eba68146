package dev.ebb.testbed;

import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardProtocolFamily.INET6;

import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.DatagramPacket;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import jdk.net.ExtendedSocketOptions;

/** The sockets of an actor's process. Every payload is zeros, and a scripted wait fails after 30 seconds. */
final class RealSockets implements Sockets {
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final int BACKLOG = 4096;
    private static final int CHUNK_BYTES = 65_536;
    private static final byte[] ZEROS = new byte[CHUNK_BYTES];
    /** Written by all threads at once, and never read. */
    private static final byte[] DISCARD = new byte[CHUNK_BYTES];

    private final List<NetworkChannel> sockets = new ArrayList<>();
    private final Map<Integer, Semaphore> served = new HashMap<>();
    private final ExecutorService background = Executors.newCachedThreadPool();

    @Override
    public int listen(InetSocketAddress local) throws IOException {
        var listener = ServerSocketChannel.open(family(local)).bind(local, BACKLOG);
        listener.socket().setSoTimeout(TIMEOUT_MILLIS);
        return keep(listener);
    }

    @Override
    public void serve(int listener, Exchange exchange) {
        var channel = (ServerSocketChannel) sockets.get(listener);
        var finished = new Semaphore(0);
        served.put(listener, finished);
        inBackground(() -> {
            while (channel.isOpen()) {
                SocketChannel connection = channel.accept();
                inBackground(() -> {
                    try (connection) {
                        answer(connection, exchange);
                    } finally {
                        finished.release();
                    }
                });
            }
        });
    }

    @Override
    public void awaitServed(int listener, int connections) throws IOException {
        Semaphore finished = served.get(listener);
        if (finished == null) {
            throw new IOException("this listener doesn't serve by itself");
        }
        try {
            if (!finished.tryAcquire(connections, TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)) {
                throw new IOException("served " + finished.availablePermits() + " connections of " + connections);
            }
            finished.release(connections);
        } catch (InterruptedException e) {
            throw new IOException(e);
        }
    }

    @Override
    public int accept(int listener) throws IOException {
        return keep(prepare(
                ((ServerSocketChannel) sockets.get(listener)).socket().accept().getChannel()));
    }

    @Override
    public int connect(Dial dial) throws IOException {
        return keep(open(dial));
    }

    @Override
    public void connectRefused(Dial dial) throws IOException {
        try (var _ = open(dial)) {
            throw new IOException(dial.server() + " accepted the connection");
        } catch (ConnectException _) {
            // The refusal that was asked for.
        }
    }

    @Override
    public void call(Dial dial, Exchange exchange, int times) throws IOException {
        for (int i = 0; i < times; i++) {
            try (SocketChannel connection = open(dial)) {
                write(connection, exchange.requestBytes());
                read(connection, exchange.replyBytes());
                if (exchange.serverClosesFirst()) {
                    readEnd(connection);
                }
            }
        }
    }

    @Override
    public void callFromEach(Dial dial, int firstAddress, int addresses, Exchange exchange) throws IOException {
        for (int i = 0; i < addresses; i++) {
            byte[] source = ByteBuffer.allocate(4).putInt(firstAddress + i).array();
            call(dial.from(InetAddress.getByAddress(source)), exchange, 1);
        }
    }

    @Override
    public void send(int connection, long bytes) throws IOException {
        write(tcp(connection), bytes);
    }

    @Override
    public void receive(int connection, long bytes) throws IOException {
        read(tcp(connection), bytes);
    }

    @Override
    public void awaitEnd(int connection) throws IOException {
        readEnd(tcp(connection));
    }

    @Override
    public void halfClose(int connection) throws IOException {
        tcp(connection).shutdownOutput();
    }

    @Override
    public void reset(int connection) throws IOException {
        tcp(connection).setOption(StandardSocketOptions.SO_LINGER, 0).close();
    }

    @Override
    public int openUdp(InetSocketAddress local) throws IOException {
        return keep(DatagramChannel.open(family(local)).bind(local));
    }

    @Override
    public void connectUdp(int socket, InetSocketAddress remote) throws IOException {
        udp(socket).connect(remote);
    }

    @Override
    public void sendDatagram(int socket, InetSocketAddress remote, int bytes) throws IOException {
        udp(socket).send(ByteBuffer.wrap(ZEROS, 0, bytes), remote);
    }

    @Override
    public Datagram receiveDatagram(int socket) throws IOException {
        return readDatagram(udp(socket));
    }

    @Override
    public void answerDatagrams(int socket, int replyBytes) {
        DatagramChannel channel = udp(socket);
        inBackground(() -> {
            while (channel.isOpen()) {
                channel.send(ByteBuffer.wrap(ZEROS, 0, replyBytes), channel.receive(ByteBuffer.wrap(DISCARD)));
            }
        });
    }

    @Override
    public void query(InetSocketAddress server, int queryBytes, int times, boolean connected) throws IOException {
        for (int i = 0; i < times; i++) {
            try (var channel = DatagramChannel.open(family(server))) {
                if (connected) {
                    channel.connect(server);
                }
                channel.send(ByteBuffer.wrap(ZEROS, 0, queryBytes), server);
                readDatagram(channel);
            }
        }
    }

    @Override
    public InetSocketAddress localAddress(int socket) throws IOException {
        return (InetSocketAddress) sockets.get(socket).getLocalAddress();
    }

    @Override
    public void close(int socket) throws IOException {
        sockets.get(socket).close();
    }

    private static void answer(SocketChannel connection, Exchange exchange) throws IOException {
        connection.setOption(StandardSocketOptions.TCP_NODELAY, true);
        do {
            read(connection, exchange.requestBytes());
            write(connection, exchange.replyBytes());
        } while (!exchange.serverClosesFirst() && exchange.requestBytes() > 0);
        if (!exchange.serverClosesFirst()) {
            readEnd(connection);
        }
    }

    private static SocketChannel open(Dial dial) throws IOException {
        SocketChannel channel = prepare(SocketChannel.open(dial.ipv6Socket() ? INET6 : INET));
        if (dial.source() != null) {
            channel.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(dial.source());
        }
        if (dial.keepAlive()) {
            channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true)
                    .setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 1)
                    .setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 1);
        }
        channel.socket().connect(dial.server(), TIMEOUT_MILLIS);
        return channel;
    }

    private static SocketChannel prepare(SocketChannel channel) throws IOException {
        channel.socket().setSoTimeout(TIMEOUT_MILLIS);
        return channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    }

    private static void write(SocketChannel connection, long bytes) throws IOException {
        for (long left = bytes; left > 0; ) {
            left -= connection.write(ByteBuffer.wrap(ZEROS, 0, (int) Math.min(left, CHUNK_BYTES)));
        }
    }

    private static void read(SocketChannel connection, long bytes) throws IOException {
        for (long left = bytes; left > 0; ) {
            int got = connection.socket().getInputStream().read(DISCARD, 0, (int) Math.min(left, CHUNK_BYTES));
            if (got < 0) {
                throw new EOFException("the peer closed with " + left + " of " + bytes + " bytes to go");
            }
            left -= got;
        }
    }

    private static void readEnd(SocketChannel connection) throws IOException {
        if (connection.socket().getInputStream().read() >= 0) {
            throw new IOException("the peer sent more instead of closing");
        }
    }

    private static Datagram readDatagram(DatagramChannel channel) throws IOException {
        var packet = new DatagramPacket(DISCARD, DISCARD.length);
        channel.socket().setSoTimeout(TIMEOUT_MILLIS);
        channel.socket().receive(packet);
        return new Datagram((InetSocketAddress) packet.getSocketAddress(), packet.getLength());
    }

    private static ProtocolFamily family(InetSocketAddress address) {
        return address.getAddress() instanceof Inet6Address ? INET6 : INET;
    }

    private int keep(NetworkChannel socket) {
        sockets.add(socket);
        return sockets.size() - 1;
    }

    private SocketChannel tcp(int number) {
        return (SocketChannel) sockets.get(number);
    }

    private DatagramChannel udp(int number) {
        return (DatagramChannel) sockets.get(number);
    }

    private void inBackground(Task task) {
        background.execute(() -> {
            try {
                task.run();
            } catch (EOFException | ClosedChannelException _) {
                // One end closed, which is how serving ends.
            } catch (IOException e) {
                System.err.println("actor: " + e);
            }
        });
    }

    private interface Task {
        void run() throws IOException;
    }
}
