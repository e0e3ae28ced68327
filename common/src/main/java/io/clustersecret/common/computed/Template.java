package io.clustersecret.common.computed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.List;

/**
 * Text with keys to substitute. Its {@code toString} cannot show the text.
 *
 * @param literals the text before, between and after the substitutions
 */
public record Template(String field, List<String> literals, List<Substitution> substitutions)
    implements Computed {
  /** One {@code $(key | f | g)}. */
  public record Substitution(KeyUse use, List<Filter> filters) {}

  @Override
  public List<KeyUse> uses() {
    return substitutions.stream().map(Substitution::use).toList();
  }

  @Override
  public List<Template> templates() {
    return List.of(this);
  }

  @Override
  public byte[] compute(Workspace workspace) throws ComputeException {
    ByteArrayOutputStream result = new ByteArrayOutputStream();
    append(result, literals.get(0).getBytes(UTF_8));
    for (int i = 0; i < substitutions.size(); i++) {
      KeyUse use = substitutions.get(i).use();
      byte[] value = workspace.read(use);
      for (Filter filter : substitutions.get(i).filters()) {
        value = filter.apply(value, workspace, field, use.inWords());
      }
      append(result, value);
      append(result, literals.get(i + 1).getBytes(UTF_8));
    }
    return result.toByteArray();
  }

  private void append(ByteArrayOutputStream result, byte[] piece) throws ComputeException {
    Workspace.requireRoom(field, (long) result.size() + piece.length);
    result.writeBytes(piece);
  }

  @Override
  public String toString() {
    return "Template[" + field + "]";
  }
}
