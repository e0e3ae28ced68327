package io.clustersecret.e2e.sandbox;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;

/** Another project's server, on a free loopback port, until it is closed. */
public final class LoopbackServer implements AutoCloseable {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private final Daemon daemon;
  private final String address;

  /** Its log goes into {@code dir}. */
  public LoopbackServer(Path dir, String name) {
    daemon = new Daemon(dir, name);
    address = new Ports(dir.resolve("ports")).address(name);
  }

  /** The host and port that the server must be told to listen on. */
  public String address() {
    return address;
  }

  /** Returns once {@code readyPath} answers 200. */
  public void start(Command command, String readyPath) {
    daemon.start(new ProcessBuilder(command.words()), false);
    daemon.await("become ready", () -> get(readyPath).statusCode() == 200);
  }

  /** {@code accepted} are media types. */
  public HttpResponse<String> get(String path, String... accepted)
      throws IOException, InterruptedException {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://" + address + path));
    List.of(accepted).forEach(type -> request.header("Accept", type));
    return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  @Override
  public void close() {
    daemon.kill();
  }
}
