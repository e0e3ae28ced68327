package io.clustersecret.common.kube;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ServerSocketFactory;

/** A server on loopback that hands each connection to the test, to be answered byte by byte. */
final class ScriptedServer implements AutoCloseable {
  interface Script {
    void serve(Socket connection) throws IOException, InterruptedException;
  }

  final List<Socket> connections = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocket listener;

  ScriptedServer(ServerSocketFactory sockets, Script script) throws IOException {
    listener =
        sockets.createServerSocket(0, 0, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
    var unused = threads.submit(() -> accept(script));
  }

  int port() {
    return listener.getLocalPort();
  }

  /** A request's line and headers. */
  static String readHead(Socket connection) throws IOException {
    InputStream in = connection.getInputStream();
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = in.read();
      if (next < 0) {
        throw new IOException("the client has left");
      }
      head.append((char) next);
    }
    return head.toString();
  }

  static void write(Socket connection, String text) throws IOException {
    connection.getOutputStream().write(text.getBytes(ISO_8859_1));
  }

  static void reply(Socket connection, int code, String body) throws IOException {
    write(
        connection,
        "HTTP/1.1 " + code + " X\r\nContent-Length: " + body.length() + "\r\n\r\n" + body);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    for (Socket connection : connections) {
      connection.close();
    }
  }

  /** Ends with an exception, once the listener is closed. */
  private Void accept(Script script) throws IOException {
    while (true) {
      Socket connection = listener.accept();
      connections.add(connection);
      var unused =
          threads.submit(
              () -> {
                script.serve(connection);
                return null;
              });
    }
  }
}
