package io.clustersecret.e2e.faults;

import io.clustersecret.e2e.harness.Kept;
import io.clustersecret.e2e.sandbox.ControlPlane;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;

/**
 * Stands on loopback between a controller and the sandbox's API server, records the requests, and
 * spoils those that a test chooses. Every error that it makes up quotes the {@link Canary}.
 */
public final class FaultProxy implements Kept {
  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private final List<Injection> injections = new CopyOnWriteArrayList<>();
  private final Queue<Call> calls = new ConcurrentLinkedQueue<>();

  public FaultProxy(ControlPlane controlPlane) {
    try {
      listener = new ServerSocket(0, 256, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    URI server = controlPlane.url();
    SSLContext tls = controlPlane.proxyTls();
    threads.execute(() -> accept(server, tls));
  }

  public URI url() {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort());
  }

  /** Of several faults that meet a request, the earliest wins. */
  public Injection inject(Predicate<Call> which, Fault fault) {
    Injection injection = new Injection(which, fault);
    injections.add(injection);
    return injection;
  }

  public Injection stall(String resource) {
    return inject(call -> call.watches(resource), new Fault.Stall());
  }

  /** Drops the connections of the open watches, and with them any events that were held back. */
  public void cutWatches() {
    connections.stream().filter(Connection::isWatching).forEach(Connection::drop);
  }

  /** The open connections stay open, and never carry another byte. New ones work. */
  public void silenceConnections() {
    connections.forEach(Connection::silence);
  }

  /** The requests so far, in their order. */
  public List<Call> calls(Predicate<Call> which) {
    return calls.stream().filter(which).toList();
  }

  /** Ends every fault, and lets through the requests that they hold. */
  void endFaults() {
    injections.forEach(Injection::end);
    injections.clear();
  }

  void forgetCalls() {
    calls.clear();
  }

  /** Requests that are held are never passed on. */
  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      threads.shutdownNow();
      connections.forEach(Connection::drop);
    }
  }

  /** Records the request, and says which fault it meets. */
  Optional<Injection> receive(Call call) {
    calls.add(call);
    return injections.stream()
        .filter(injection -> !(injection.fault() instanceof Fault.Stall) && injection.meets(call))
        .findFirst();
  }

  void awaitFlow(Call watch) throws InterruptedException {
    for (Injection injection : injections) {
      if (injection.fault() instanceof Fault.Stall && injection.meets(watch)) {
        injection.awaitEnd();
      }
    }
  }

  private void accept(URI server, SSLContext tls) {
    try {
      while (true) {
        Connection connection = new Connection(this, listener.accept(), server, tls);
        connections.add(connection);
        threads.execute(
            () -> {
              connection.serve();
              connections.remove(connection);
            });
      }
    } catch (IOException e) {
      if (!listener.isClosed()) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
