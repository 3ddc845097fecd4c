package io.github.redislock.benchmarks;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Lets a fixed number of commands a second through to Redis, over all connections together. */
final class SlowProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final int target;
    private final long nanosPerCommand;
    private long nextFree = System.nanoTime();

    SlowProxy(int target, int commandsPerSecond) throws IOException {
        this.target = target;
        this.nanosPerCommand = TimeUnit.SECONDS.toNanos(1) / commandsPerSecond;
        start(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    private void accept() throws IOException {
        while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            start(() -> server.getInputStream().transferTo(client.getOutputStream()));
            start(() -> {
                try (client;
                        server) {
                    forwardCommands(
                            new BufferedInputStream(client.getInputStream()),
                            new BufferedOutputStream(server.getOutputStream()));
                }
            });
        }
    }

    /** A command is {@code *count}, and then {@code $length} and the bytes of each argument. */
    private void forwardCommands(InputStream from, OutputStream to) throws IOException {
        while (true) {
            for (int arguments = forwardHeader(from, to); arguments > 0; arguments--) {
                to.write(from.readNBytes(forwardHeader(from, to) + 2));
            }
            LockSupport.parkNanos(takeTurn() - System.nanoTime());
            to.flush();
        }
    }

    private static int forwardHeader(InputStream from, OutputStream to) throws IOException {
        int number = 0;
        for (int next = 0; next != '\n'; ) {
            next = from.read();
            if (next < 0) {
                throw new EOFException();
            }
            to.write(next);
            number = Character.isDigit(next) ? number * 10 + next - '0' : number;
        }
        return number;
    }

    private synchronized long takeTurn() {
        nextFree = Math.max(nextFree + nanosPerCommand, System.nanoTime());
        return nextFree;
    }

    private void start(Transfer transfer) {
        threads.execute(() -> {
            try {
                transfer.run();
            } catch (IOException ignored) {
                // One side has closed its socket.
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdown();
    }

    private interface Transfer {
        void run() throws IOException;
    }
}
