package io.clustersecret.common.model;

import java.util.Map;
import java.util.Set;

/**
 * One term of a label selector.
 *
 * @param values empty: any value will do
 * @param negated {@code NotIn} or {@code DoesNotExist}
 */
public record LabelRequirement(String key, Set<String> values, boolean negated) {
  public boolean isMetBy(Map<String, String> labels) {
    String value = labels.get(key);
    return negated != (value != null && (values.isEmpty() || values.contains(value)));
  }
}
