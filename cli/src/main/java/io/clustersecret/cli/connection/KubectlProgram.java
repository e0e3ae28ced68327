package io.clustersecret.cli.connection;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;

/** Runs the kubectl that is on the PATH. */
final class KubectlProgram {
  private static final String UNREADABLE =
      "the kubeconfig cannot be read; see what kubectl config view says of it";

  private KubectlProgram() {}

  /** It has our standard input, because a credential helper may ask a question there. */
  static Process start(List<String> arguments, Redirect errors) throws IOException {
    List<String> words = new ArrayList<>(List.of("kubectl"));
    words.addAll(arguments);
    try {
      return new ProcessBuilder(words)
          .redirectInput(Redirect.INHERIT)
          .redirectError(errors)
          .start();
    } catch (IOException e) {
      throw new IOException(
          "cannot run kubectl, through which the plugin reaches the cluster; put it on the PATH",
          e);
    }
  }

  /** The kubeconfig as kubectl has merged it. {@code file} is empty for the usual files. */
  static JsonNode viewConfig(String file) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("config", "view", "--output=json"));
    if (!file.isEmpty()) {
      // kubectl reads it twice, so a pipe would not do.
      if (!new File(file).isFile()) {
        throw new IOException("the kubeconfig " + Text.quote(file) + " is not a file");
      }
      arguments.add("--kubeconfig=" + file);
    }
    // Its complaint about a broken file can quote the credentials.
    Process kubectl = start(arguments, Redirect.DISCARD);
    JsonNode view;
    try (InputStream out = kubectl.getInputStream()) {
      view = Json.MAPPER.readTree(out.readAllBytes());
    } catch (IOException quotesTheText) {
      throw new IOException(UNREADABLE);
    }
    if (kubectl.onExit().join().exitValue() != 0) {
      throw new IOException(UNREADABLE);
    }
    return view;
  }
}
