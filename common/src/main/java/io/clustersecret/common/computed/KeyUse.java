package io.clustersecret.common.computed;

import io.clustersecret.common.text.Text;

/**
 * A place in a manifest that names a key.
 *
 * @param position within the field, such as " at character 12"; empty if the key is all of it
 */
public record KeyUse(String key, String field, String position) {
  /** For messages: {@code the key "user" at character 12}. */
  public String inWords() {
    return "the key " + Text.quote(key) + position;
  }
}
