package io.clustersecret.common.process;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;
import picocli.CommandLine;

/** Which build of the product this is. */
public final class Version implements CommandLine.IVersionProvider {
  private static final Properties BUILD = read();

  public static final String NUMBER = BUILD.getProperty("version", "");

  /** Ends in "-dirty" if the sources had uncommitted changes, and is "unknown" without git. */
  public static final String COMMIT = BUILD.getProperty("commit", "");

  public static final String WITH_COMMIT = NUMBER + " (commit " + COMMIT + ")";

  @Override
  public String[] getVersion() {
    return new String[] {"${ROOT-COMMAND-NAME} " + WITH_COMMIT};
  }

  private static Properties read() {
    try (InputStream file = requireNonNull(Version.class.getResourceAsStream("build.properties"))) {
      Properties properties = new Properties();
      properties.load(file);
      return properties;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
