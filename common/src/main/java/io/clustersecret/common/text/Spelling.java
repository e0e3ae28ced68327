package io.clustersecret.common.text;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** Finds what a misspelt word was meant to be. */
public final class Spelling {
  private Spelling() {}

  /** The known word that is closest to this one, if only a few typos separate them. */
  public static Optional<String> nearest(String word, List<String> known) {
    String typed = word.toLowerCase(Locale.ROOT);
    int slips = Math.min(3, Math.max(1, typed.length() / 4));
    Function<String, Integer> distance = k -> distance(typed, k.toLowerCase(Locale.ROOT));
    return known.stream()
        .filter(k -> Math.abs(k.length() - typed.length()) <= slips && distance.apply(k) <= slips)
        .min(Comparator.comparing(distance));
  }

  /** Edit distance, in which swapping two neighbours is one edit. */
  private static int distance(String a, String b) {
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int change = a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1;
        cost[i][j] =
            Math.min(cost[i - 1][j - 1] + change, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}
