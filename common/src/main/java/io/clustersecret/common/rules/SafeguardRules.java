package io.clustersecret.common.rules;

import io.clustersecret.common.model.Safeguards;
import io.clustersecret.common.model.Target;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code safeguards}. */
final class SafeguardRules {
  private static final int MAX_KEYS = 1000;
  private static final Pattern LIMIT = Pattern.compile("(\\d{1,9})|(100|\\d{1,2}) ?%");

  private SafeguardRules() {}

  static Safeguards read(Field field, String name, Target target) {
    if (!field.isObjectOf(
        "revocationLimit", "requiredKeys", "validCertificate", "allowEmpty", "trustedBy")) {
      return Safeguards.DEFAULT;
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
    return new Safeguards(
        limit(field.get("revocationLimit")),
        List.copyOf(keys),
        validCertificate(field.get("validCertificate"), target),
        field.get("allowEmpty").items(MAX_KEYS).stream()
            .flatMap(
                item ->
                    item.node().asText().equals("*")
                        ? Stream.of("*")
                        : Syntax.DATA_KEY.read(item).stream())
            .toList(),
        trustedBy(field.get("trustedBy"), name, target));
  }

  private static @Nullable String trustedBy(Field field, String name, Target target) {
    String trusted = field.isPresent() ? Syntax.NAME.read(field).orElse(null) : null;
    if (name.equals(trusted)) {
      field.reject(
          "names this ClusterSecret itself, which would wait for ever; give the bundle a ClusterSecret of its own");
    } else if (trusted != null) {
      requireHeld(field, CertificateCheck.CERTIFICATE, target);
    }
    return trusted;
  }

  private static Safeguards.ValidCertificate validCertificate(Field field, Target target) {
    if (field.flag()) {
      requireHeld(field, CertificateCheck.CERTIFICATE, target);
      return Safeguards.ValidCertificate.ALWAYS;
    }
    return field.isPresent()
        ? Safeguards.ValidCertificate.NEVER
        : Safeguards.ValidCertificate.ONCE_VALID;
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
