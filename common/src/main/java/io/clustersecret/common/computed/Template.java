package io.clustersecret.common.computed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Text with keys to substitute. Its {@code toString} cannot show the text.
 *
 * @param literals the text before, between and after the substitutions
 */
public record Template(String field, List<String> literals, List<Substitution> substitutions)
    implements Computed {
  private static final Pattern JOINED_BLOCKS =
      Pattern.compile("-----END [A-Z0-9 ]{1,40}-----[ \\t]{0,80}-----BEGIN ");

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
    NavigableSet<Integer> seams = new TreeSet<>();
    append(result, literals.get(0).getBytes(UTF_8));
    for (int i = 0; i < substitutions.size(); i++) {
      KeyUse use = substitutions.get(i).use();
      byte[] value = workspace.read(use);
      for (Filter filter : substitutions.get(i).filters()) {
        value = filter.apply(value, workspace, field, use.inWords());
      }
      seams.add(result.size());
      append(result, value);
      seams.add(result.size());
      append(result, literals.get(i + 1).getBytes(UTF_8));
    }
    refuseJoinedBlocks(result.toString(ISO_8859_1), seams);
    return result.toByteArray();
  }

  /** Blocks that an input itself has on one line are its author's choice. */
  private void refuseJoinedBlocks(String result, NavigableSet<Integer> seams)
      throws ComputeException {
    if (JOINED_BLOCKS
        .matcher(result)
        .results()
        .anyMatch(join -> !seams.subSet(join.start(), false, join.end(), false).isEmpty())) {
      throw ComputeException.ofInput(
          field,
          "joins two PEM blocks without a line break, which Go and OpenSSL refuse; join certificates with bundle, or put a line break between the keys");
    }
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
