package io.clustersecret.cli.check;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Text that another tool replaces before a manifest reaches the cluster. */
enum Placeholder {
  ENCRYPTED("encrypted by SOPS"),
  UNFILLED("not filled in yet");

  private static final Pattern SOPS = Pattern.compile("ENC\\[AES256_GCM,data:.*]");
  private static final Pattern VARIABLE =
      Pattern.compile(
          String.join(
              "|",
              "(?<!\\$)\\$\\{[A-Za-z_][^}]{0,500}}", // Flux and envsubst; $$ escapes
              "\\A\\$[A-Z_][A-Z0-9_]*\\z", // envsubst
              "\\{\\{.{1,500}?}}", // Helm and Jinja
              "<path:[^>]{1,500}>", // the Argo CD Vault Plugin
              "\\Aref\\+[a-z0-9]+://", // vals
              "\\Aop://")); // 1Password
  private static final Pattern VAULT_KEY = Pattern.compile("<[^<>\\n]+>");

  final String inWords;

  Placeholder(String inWords) {
    this.inWords = inWords;
  }

  /**
   * The kind of placeholder that the text holds; null if none.
   *
   * @param hasVaultPath whether the manifest gives the Argo CD Vault Plugin a path, which makes
   *     {@code <key>} a placeholder
   */
  static @Nullable Placeholder in(String text, boolean hasVaultPath) {
    if (SOPS.matcher(text).matches()) {
      return ENCRYPTED;
    }
    return VARIABLE.matcher(text).find() || (hasVaultPath && VAULT_KEY.matcher(text).find())
        ? UNFILLED
        : null;
  }
}
