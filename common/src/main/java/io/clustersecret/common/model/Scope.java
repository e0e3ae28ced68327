package io.clustersecret.common.model;

import io.clustersecret.common.text.Text;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * The namespaces in which an installation has rights.
 *
 * @param namespaces sorted, and including the installation's own namespace; empty if it has rights
 *     in all
 */
public record Scope(List<String> namespaces) {
  public static final Scope CLUSTER = new Scope(List.of());

  /** In place of a namespace's name: all of them, as in Kubernetes' own requests. */
  public static final String EVERYWHERE = "";

  /** Each listed namespace costs the controller up to nine watches. */
  public static final int MOST_LISTED = 100;

  public Scope {
    namespaces = namespaces.stream().distinct().sorted().toList();
  }

  /** {@code home} is the installation's own namespace. */
  public static Scope of(List<String> listed, String home) {
    return listed.isEmpty()
        ? CLUSTER
        : new Scope(Stream.concat(listed.stream(), Stream.of(home)).toList());
  }

  public boolean isConfined() {
    return !namespaces.isEmpty();
  }

  public boolean contains(String namespace) {
    return !isConfined() || Collections.binarySearch(namespaces, namespace) >= 0;
  }

  /** Where to list and watch: each namespace, or once {@link #EVERYWHERE}. */
  public List<String> parts() {
    return isConfined() ? namespaces : List.of(EVERYWHERE);
  }

  /** The one of {@link #parts} that covers a namespace. */
  public String partOf(String namespace) {
    return isConfined() ? namespace : EVERYWHERE;
  }

  /** Whether one of {@link #parts} covers the namespace. */
  public static boolean covers(String part, String namespace) {
    return part.equals(EVERYWHERE) || part.equals(namespace);
  }

  /** Tells the user why a namespace outside this scope cannot be used. */
  public String limitInWords() {
    return "this installation is confined to the namespaces " + Text.some(namespaces);
  }
}
