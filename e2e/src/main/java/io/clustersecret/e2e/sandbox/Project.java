package io.clustersecret.e2e.sandbox;

import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** The checkout that these classes were built from. */
public final class Project {
  private Project() {}

  public static Path root() {
    try {
      Path start =
          Path.of(Project.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      for (Path dir = start; dir != null; dir = dir.getParent()) {
        if (Files.isDirectory(dir.resolve("charts/clustersecret"))) {
          return dir;
        }
      }
      throw new SandboxException("There is no checkout with charts/clustersecret above " + start);
    } catch (URISyntaxException e) {
      throw new SandboxException("Cannot find the checkout", e);
    }
  }

  public static Path chart() {
    return chart(root());
  }

  static Path chart(Path checkout) {
    return checkout.resolve("charts/clustersecret");
  }

  /** The kubectl plugin. */
  public static Path plugin() {
    return plugin(root());
  }

  static Path plugin(Path checkout) {
    return checkout.resolve("cli/target/kubectl-clustersecret");
  }

  /** The JVM flags of the images. */
  public static List<String> jvmFlags() {
    try (InputStream in = Project.class.getResourceAsStream("build.properties")) {
      Properties build = new Properties();
      build.load(in);
      return List.of(build.getProperty("jvm.flags").split("[,\\s]+"));
    } catch (IOException e) {
      throw new SandboxException("Cannot read build.properties", e);
    }
  }

  /** The command that runs a module's jar with the images' flags, on this JVM's Java. */
  public static List<String> java(String module) {
    return java(jar(root(), module), List.of());
  }

  static List<String> java(Path jar, List<String> moreFlags) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmFlags());
    command.addAll(moreFlags);
    command.addAll(List.of("-jar", jar.toString()));
    return command;
  }

  static Path jar(Path checkout, String module) {
    Path jar = checkout.resolve(module + "/target/clustersecret-" + module + ".jar");
    if (!Files.exists(jar)) {
      throw new SandboxException(jar + " is missing. Run: mvn package -Dquick -DskipTests");
    }
    return jar;
  }
}
