package io.clustersecret.e2e.benchmark;

import java.util.Locale;
import java.util.function.Consumer;

/** The results as a Markdown table, each row printed as soon as it is known. */
final class Report {
  private final Consumer<String> out;

  Report(Consumer<String> out) {
    this.out = out;
    out.accept("| what | measured | target | |");
    out.accept("|---|---|---|---|");
  }

  void note(String what, String measured) {
    out.accept("| " + what + " | " + measured + " | | |");
  }

  void check(String what, String measured, String target, boolean met) {
    out.accept(
        "| "
            + what
            + " | "
            + measured
            + " | "
            + target
            + " | "
            + (met ? "met" : "**missed**")
            + " |");
  }

  void ratio(String what, FanOut.Comparison times, double limit) {
    double ratio = times.ratios().median();
    check(
        what,
        String.format(
            Locale.ROOT,
            "%.2f×: %s against %s",
            ratio,
            times.product().seconds(),
            times.floor().seconds()),
        "≤ " + limit + "×",
        ratio <= limit);
  }

  void ratio(String what, Samples time, Samples base, double limit) {
    double ratio = time.median() / base.median();
    check(
        what,
        String.format(Locale.ROOT, "%.2f×, %s", ratio, time.seconds()),
        "≤ " + limit + "×",
        ratio <= limit);
  }

  void latency(String what, Samples time, int limitMillis) {
    check(what, time.millis(), "≤ " + limitMillis + " ms", time.median() * 1000 <= limitMillis);
  }

  void duration(String what, double seconds, int limit) {
    check(
        what, String.format(Locale.ROOT, "%.2f s", seconds), "≤ " + limit + " s", seconds <= limit);
  }

  void memory(String what, long mebibytes, int limit) {
    check(what, mebibytes + " MiB", "≤ " + limit + " MiB", mebibytes <= limit);
  }
}
