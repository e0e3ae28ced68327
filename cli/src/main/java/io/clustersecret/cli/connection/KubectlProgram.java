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
import java.util.regex.Pattern;

/** Runs the kubectl that is on the PATH. */
final class KubectlProgram {
  private static final String UNREADABLE =
      "the kubeconfig cannot be read; see what kubectl config view says of it";
  private static final Pattern DESCRIPTOR = Pattern.compile("/(dev|proc/self)/fd/\\d+");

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
    requireFiles(file, System.getenv().getOrDefault("KUBECONFIG", ""));
    List<String> arguments = new ArrayList<>(List.of("config", "view", "--output=json"));
    if (!file.isEmpty()) {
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

  /**
   * kubectl runs twice, and gets none of our file descriptors. It would take a pipe or {@code
   * /dev/fd/63} for an empty file, and go on to the next one or to the Pod's own cluster.
   *
   * @param flag the value of {@code --kubeconfig}, which replaces the variable
   * @param variable the value of KUBECONFIG, in which a file may be missing
   */
  static void requireFiles(String flag, String variable) throws IOException {
    for (String name :
        flag.isEmpty() ? List.of(variable.split(File.pathSeparator, -1)) : List.of(flag)) {
      File file = new File(name);
      boolean passedOver =
          flag.isEmpty() && (name.isEmpty() || !file.exists() || name.equals("/dev/null"));
      if (DESCRIPTOR.matcher(name).matches() || !(file.isFile() || passedOver)) {
        throw new IOException("the kubeconfig " + Text.quote(name) + " is not a file");
      }
    }
  }
}
