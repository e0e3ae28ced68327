package io.clustersecret.common.rules;

import io.clustersecret.common.text.Text;
import java.util.Optional;
import java.util.regex.Pattern;

/** Kubernetes' rules for names. */
public enum Syntax {
  NAMESPACE(
      "a namespace's name",
      "at most 63 lower-case letters, digits and \"-\", with a letter or digit at each end"),
  STAGE(
      "a valid name for a stage",
      "at most 63 lower-case letters, digits and \"-\", with a letter or digit at each end"),
  NAME(
      "a valid name",
      "at most 253 lower-case letters, digits, \"-\" and \".\", with a letter or digit at each end"),
  DATA_KEY(
      "a valid Secret key",
      "at most 253 letters, digits, \"-\", \"_\" and \".\", and do not start with \"..\""),
  METADATA_KEY(
      "a valid key",
      "an optional domain and \"/\", then at most 63 letters, digits, \"-\", \"_\" and \".\""),
  LABEL_VALUE(
      "a valid label value",
      "at most 63 letters, digits, \"-\", \"_\" and \".\", with a letter or digit at each end");

  private static final String PART = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
  private static final Pattern DNS_LABEL = Pattern.compile(PART);
  private static final Pattern DNS_NAME = Pattern.compile(PART + "(\\." + PART + ")*");
  private static final Pattern KEY = Pattern.compile("(?!\\.$|\\.\\.)[-._a-zA-Z0-9]+");
  private static final Pattern WORD = Pattern.compile("[a-zA-Z0-9]([-._a-zA-Z0-9]*[a-zA-Z0-9])?");

  private final String what;
  private final String advice;

  Syntax(String what, String advice) {
    this.what = what;
    this.advice = advice;
  }

  /** Reads a string that must be there and follow this rule. */
  Optional<String> read(Field field) {
    return field
        .requiredText("is missing; give " + what)
        .filter(text -> check(field, text, Text.quote(text)));
  }

  /** Checks the key of a map's entry, which the entry's path shows already. */
  boolean checkKey(Field entry, String key) {
    return check(entry, key, "this");
  }

  /** What is wrong with the text, if anything; {@code subject} begins the sentence. */
  public Optional<String> objection(String subject, String text) {
    return accepts(text)
        ? Optional.empty()
        : Optional.of(subject + " is not " + what + "; use " + advice);
  }

  private boolean check(Field field, String text, String subject) {
    Optional<String> objection = objection(subject, text);
    objection.ifPresent(field::reject);
    return objection.isEmpty();
  }

  private boolean accepts(String text) {
    return switch (this) {
      case NAMESPACE, STAGE -> matches(DNS_LABEL, 63, text);
      case NAME -> matches(DNS_NAME, 253, text);
      case DATA_KEY -> matches(KEY, 253, text);
      case LABEL_VALUE -> text.isEmpty() || matches(WORD, 63, text);
      case METADATA_KEY -> {
        int slash = text.indexOf('/');
        yield matches(WORD, 63, text.substring(slash + 1))
            && (slash < 0 || matches(DNS_NAME, 253, text.substring(0, slash)));
      }
    };
  }

  private static boolean matches(Pattern pattern, int longest, String text) {
    return text.length() <= longest && pattern.matcher(text).matches();
  }
}
