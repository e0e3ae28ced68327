package io.clustersecret.common.rules;

import io.clustersecret.common.model.Safeguards;
import io.clustersecret.common.model.Target;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code safeguards}. */
final class SafeguardRules {
  private static final int MAX_KEYS = 1000;
  private static final Pattern LIMIT = Pattern.compile("(\\d{1,9})|(100|\\d{1,2}) ?%");

  private SafeguardRules() {}

  static Safeguards read(Field field, Target target) {
    if (!field.isObjectOf("revocationLimit", "requiredKeys", "validCertificate")) {
      return Safeguards.NONE;
    }
    List<String> keys = new ArrayList<>();
    for (Field item : field.get("requiredKeys").items(MAX_KEYS)) {
      Syntax.DATA_KEY
          .read(item)
          .ifPresent(
              key -> {
                requireHeld(item, key, target);
                keys.add(key);
              });
    }
    boolean validCertificate = field.get("validCertificate").flag();
    if (validCertificate) {
      requireHeld(field.get("validCertificate"), CertificateCheck.CERTIFICATE, target);
    }
    return new Safeguards(limit(field.get("revocationLimit")), List.copyOf(keys), validCertificate);
  }

  private static void requireHeld(Field check, String key, Target target) {
    if (!target.holds(key)) {
      check.reject(
          "could never pass, since target.keys leaves out " + Text.quote(key) + "; add it there");
    }
  }

  private static Safeguards.@Nullable Limit limit(Field field) {
    if (!field.isPresent()) {
      return null;
    }
    Matcher limit = LIMIT.matcher(field.node().asText());
    if (!limit.matches()) {
      field.reject("must be a count of copies such as 5, or a share from 0% to 100%");
      return null;
    }
    boolean percent = limit.group(1) == null;
    return new Safeguards.Limit(Integer.parseInt(limit.group(percent ? 2 : 1)), percent);
  }
}
