package io.clustersecret.common.rules;

import io.clustersecret.common.model.Window;
import io.clustersecret.common.text.Spelling;
import io.clustersecret.common.text.Text;
import java.time.DayOfWeek;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code rollout.windows}. */
final class WindowRules {
  private static final int MAX_WINDOWS = 20;
  private static final List<String> DAYS = List.of("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun");
  private static final Pattern TIME = Pattern.compile("([01]?\\d|2[0-3]):([0-5]\\d)");

  private WindowRules() {}

  static List<Window> read(Field list) {
    if (list.isEmptyList()) {
      list.reject(
          "is empty, so nothing would ever restart; add a window, or leave the field out for any time");
    }
    List<Window> windows = new ArrayList<>();
    for (Field item : list.items(MAX_WINDOWS)) {
      if (item.isAbsentOrObjectOf("days", "from", "to", "timeZone")) {
        windows.add(
            new Window(
                days(item.get("days")),
                time(item.get("from"), false),
                time(item.get("to"), true),
                zone(item.get("timeZone"))));
      }
    }
    return List.copyOf(windows);
  }

  private static Set<DayOfWeek> days(Field list) {
    if (list.isEmptyList()) {
      list.reject(
          "is empty, so the window would never open; name days, or leave the field out for all");
    }
    Set<DayOfWeek> days = EnumSet.noneOf(DayOfWeek.class);
    for (Field item : list.items(DAYS.size())) {
      item.requiredText("is empty; write a day such as Mon")
          .ifPresent(
              day -> {
                if (DAYS.contains(day)) {
                  days.add(DayOfWeek.of(DAYS.indexOf(day) + 1));
                } else {
                  item.reject(Text.quote(day) + " is not a day; " + adviceOnDay(day));
                }
              });
    }
    return days.isEmpty() ? Set.of(DayOfWeek.values()) : Set.copyOf(days);
  }

  private static String adviceOnDay(String day) {
    return Stream.of(DayOfWeek.values())
        .filter(each -> day.length() >= 3 && each.name().startsWith(day.toUpperCase(Locale.ROOT)))
        .findFirst()
        .map(each -> DAYS.get(each.getValue() - 1))
        .or(() -> Spelling.nearest(day, DAYS))
        .map(near -> "did you mean \"" + near + "\"?")
        .orElse("give each its own item; write Mon, Tue, Wed, Thu, Fri, Sat or Sun");
  }

  private static LocalTime time(Field field, boolean isEnd) {
    String text =
        field.requiredText("is missing; give a time of day such as \"22:00\"").orElse("00:00");
    Matcher time = TIME.matcher(isEnd && text.equals("24:00") ? "00:00" : text);
    if (!time.matches()) {
      field.reject("must be a time of day in hours and minutes, such as \"22:00\"");
      return LocalTime.MIDNIGHT;
    }
    return LocalTime.of(Integer.parseInt(time.group(1)), Integer.parseInt(time.group(2)));
  }

  private static ZoneId zone(Field field) {
    String name =
        field.requiredText("is missing; give a zone such as Europe/Berlin or UTC").orElse("UTC");
    Set<String> known = ZoneId.getAvailableZoneIds();
    if (known.contains(name)) {
      return ZoneId.of(name);
    }
    List<String> sorted = known.stream().sorted().toList();
    String city =
        "/" + name.substring(name.lastIndexOf('/') + 1).replace(' ', '_').toLowerCase(Locale.ROOT);
    field.reject(
        Text.quote(name)
            + " is not a time zone; "
            + sorted.stream()
                .filter(each -> ("/" + each.toLowerCase(Locale.ROOT)).endsWith(city))
                .findFirst()
                .or(() -> name.contains("/") ? Spelling.nearest(name, sorted) : Optional.empty())
                .map(near -> "did you mean \"" + near + "\"?")
                .orElse("write a region and a city, such as America/New_York, or UTC"));
    return ZoneId.of("UTC");
  }
}
