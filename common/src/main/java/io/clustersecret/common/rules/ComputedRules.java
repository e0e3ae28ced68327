package io.clustersecret.common.rules;

import io.clustersecret.common.computed.Bundle;
import io.clustersecret.common.computed.Computed;
import io.clustersecret.common.computed.DockerLogin;
import io.clustersecret.common.computed.KeyUse;
import io.clustersecret.common.computed.Template;
import io.clustersecret.common.computed.TemplateParser;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads the recipes under {@code computed}. */
final class ComputedRules {
  private static final int MAX_VALUES = 100;
  private static final int MAX_TRUSTED_KEYS = 100;
  private static final String[] RECIPES = {"template", "dockerConfig", "bundle", "truststore"};

  private static final Duration LONGEST_RETENTION = Duration.ofDays(3650);

  private int substitutions;

  private ComputedRules() {}

  /**
   * A key whose recipe cannot be read gets an empty template, so that other rules do not also
   * report it as missing.
   */
  static Map<String, Computed> read(Field computed) {
    return new ComputedRules().recipes(computed);
  }

  private Map<String, Computed> recipes(Field computed) {
    Map<String, Field> entries = computed.entries();
    if (entries.size() > MAX_VALUES) {
      computed.reject("has " + entries.size() + " keys, and the limit is " + MAX_VALUES);
      return Map.of();
    }
    Map<String, Computed> recipes = new TreeMap<>();
    entries.forEach(
        (key, entry) -> {
          Syntax.DATA_KEY.checkKey(entry, key);
          recipes.put(key, recipe(entry).orElseGet(() -> parse(entry, "")));
        });
    return recipes.isEmpty() ? Map.of() : Collections.unmodifiableMap(recipes);
  }

  private Optional<Computed> recipe(Field entry) {
    if (entry.node().isTextual()) {
      entry.reject("must be a map; put the text under it as \"template: ...\"");
      return Optional.empty();
    }
    if (!entry.isAbsentOrObjectOf(RECIPES)) {
      return Optional.empty();
    }
    List<String> given = Stream.of(RECIPES).filter(name -> entry.node().has(name)).toList();
    if (given.size() != 1) {
      // An unknown field has been explained already.
      if (given.size() > 1 || entry.node().isEmpty()) {
        entry.reject("needs exactly one of template, dockerConfig, bundle and truststore");
      }
      return Optional.empty();
    }
    Field recipe = entry.get(given.get(0));
    return switch (given.get(0)) {
      case "template" -> Optional.of(template(recipe));
      case "dockerConfig" -> dockerLogin(recipe);
      case "bundle" -> bundle(recipe, Bundle.Format.PEM);
      default -> bundle(recipe, Bundle.Format.PKCS12);
    };
  }

  private Optional<Computed> dockerLogin(Field login) {
    if (!login.isAbsentOrObjectOf("registry", "username", "password")) {
      return Optional.empty();
    }
    return Optional.of(
        new DockerLogin(
            template(login.get("registry")),
            template(login.get("username")),
            template(login.get("password"))));
  }

  private Optional<Computed> bundle(Field bundle, Bundle.Format format) {
    if (!bundle.isAbsentOrObjectOf("from", "retain", "dropExpired")) {
      return Optional.empty();
    }
    Field from = bundle.get("from");
    if (!from.isPresent() || from.isEmptyList()) {
      from.reject("names no key; list those that hold the certificates, such as [ca.crt]");
    }
    List<KeyUse> uses = new ArrayList<>();
    for (Field item : from.items(MAX_TRUSTED_KEYS)) {
      Syntax.DATA_KEY.read(item).ifPresent(key -> uses.add(new KeyUse(key, item.path(), "")));
    }
    Field retain = bundle.get("retain");
    return Optional.of(
        new Bundle(
            format,
            List.copyOf(uses),
            retain.isPresent() ? Durations.read(retain, LONGEST_RETENTION) : null,
            bundle.get("dropExpired").flag()));
  }

  private Template template(Field field) {
    if (field.node().isObject()) {
      // Unquoted, {{ .key }} is a map to YAML.
      field.reject("must be a string, not a map; to put in a key's value, write $(key)");
      return parse(field, "");
    }
    return parse(
        field,
        field
            .requiredText("is missing; give text, in which $(key) stands for a key's value")
            .orElse(""));
  }

  private Template parse(Field field, String text) {
    // Past the limit nothing more is parsed, since a substitution takes far more memory than its
    // text.
    boolean hadRoom = substitutions <= TemplateParser.MOST_SUBSTITUTIONS;
    Template template = TemplateParser.parse(field.path(), hadRoom ? text : "", field::reject);
    substitutions += template.substitutions().size();
    if (hadRoom && substitutions > TemplateParser.MOST_SUBSTITUTIONS) {
      field.reject(
          "with it, the templates have more than "
              + TemplateParser.MOST_SUBSTITUTIONS
              + " substitutions in all, which is the limit");
    }
    return template;
  }
}
