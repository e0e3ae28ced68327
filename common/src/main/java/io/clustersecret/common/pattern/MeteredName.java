package io.clustersecret.common.pattern;

/**
 * A name that can be read only so many times. It is followed by {@link #END}, so that there is a
 * character to read, and so a step to count, at every position.
 */
final class MeteredName implements CharSequence {
  static final char END = '\n';

  private static final int BUDGET = 100_000;

  private final String name;
  private int reads;

  MeteredName(String name) {
    this.name = name;
  }

  @Override
  public char charAt(int index) {
    if (++reads > BUDGET) {
      throw new BudgetSpent();
    }
    return index == name.length() ? END : name.charAt(index);
  }

  @Override
  public int length() {
    return name.length() + 1;
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return toString().substring(start, end);
  }

  @Override
  public String toString() {
    return name + END;
  }

  /** Thrown to stop the matcher when it has read too many characters. */
  static final class BudgetSpent extends RuntimeException {
    private BudgetSpent() {
      super(null, null, false, false);
    }
  }
}
