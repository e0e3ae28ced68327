package io.clustersecret.common.model;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The annotations by which people steer a rollout.
 *
 * @param orders the value of each annotation that is there, as it is written
 * @param givers who set each present value, as far as the webhook has recorded that
 */
public record Steering(Map<Order, String> orders, Map<Order, Giver> givers) {
  public static final Steering NONE = new Steering(Map.of(), Map.of());

  /** Longer than any valid value. */
  private static final int LONGEST = 100;

  private static final Pattern REVISION = Pattern.compile("(\\d{1,18})(?:/(.+))?");

  /**
   * {@code version} is the ClusterSecret's just before, which tells an order from the same one
   * given again.
   */
  public record Giver(String user, String version) {}

  /** Spelt as in the history. */
  public enum Order {
    Approve(Marks.APPROVE),
    Undo(Marks.UNDO),
    Retry(Marks.RETRY),
    Expedite(Marks.EXPEDITE);

    private final String annotation;

    Order(String annotation) {
      this.annotation = annotation;
    }

    public String annotation() {
      return annotation;
    }
  }

  public static Steering of(JsonNode clusterSecret) {
    JsonNode annotations = clusterSecret.at("/metadata/annotations");
    JsonNode recorded = parse(annotations.path(Marks.STEERED_BY).asText());
    Map<Order, String> orders = new EnumMap<>(Order.class);
    Map<Order, Giver> givers = new EnumMap<>(Order.class);
    for (Order order : Order.values()) {
      String text = annotations.path(order.annotation).asText("").strip();
      String value = text.substring(0, Math.min(LONGEST, text.length()));
      if (!value.isEmpty()) {
        orders.put(order, value);
        JsonNode entry = recorded.path(order.name());
        if (entry.path("value").asText().equals(value) && entry.path("user").isTextual()) {
          givers.put(order, new Giver(entry.path("user").asText(), entry.path("version").asText()));
        }
      }
    }
    return orders.isEmpty() ? NONE : new Steering(Map.copyOf(orders), Map.copyOf(givers));
  }

  /** Empty if the annotation is absent. */
  public String value(Order order) {
    return orders.getOrDefault(order, "");
  }

  /**
   * The revision that the annotation names; 0 if it names none. Only an approval may add a stage.
   */
  public long revision(Order order) {
    Matcher value = REVISION.matcher(value(order));
    return value.matches() && (order == Order.Approve || value.group(2) == null)
        ? Long.parseLong(value.group(1))
        : 0;
  }

  /** The stage that {@code approve} names; null for all of them. */
  public @Nullable String approvedStage() {
    Matcher value = REVISION.matcher(value(Order.Approve));
    return value.matches() ? value.group(2) : null;
  }

  public boolean names(long revision) {
    return orders.keySet().stream().anyMatch(order -> revision(order) == revision);
  }

  /**
   * Whether a person gave this order. One that came with the ClusterSecret, as in a restore, has no
   * user.
   */
  public boolean wasGiven(Order order, long revision) {
    return revision(order) == revision && givers.containsKey(order);
  }

  /** Null if the webhook has recorded none. */
  public @Nullable String userOf(Order order) {
    Giver giver = givers.get(order);
    return giver == null ? null : giver.user();
  }

  /** Differs each time that a person gives the order; empty if nobody has. */
  public String identityOf(Order order) {
    Giver giver = givers.get(order);
    return giver == null ? "" : value(order) + " at " + giver.version();
  }

  public Steering without(Order order) {
    Map<Order, String> next = new HashMap<>(orders);
    next.remove(order);
    return new Steering(next, givers);
  }

  /** The same, with an order that is there now naming this revision. */
  public Steering carriedTo(Order order, long revision) {
    Map<Order, String> next = new HashMap<>(orders);
    next.replace(order, Long.toString(revision));
    return new Steering(next, givers);
  }

  /**
   * The annotation {@link Marks#STEERED_BY} for an update from {@code stored} to this; empty for
   * none. What the update itself says of users counts for nothing.
   */
  public String recordOfUpdate(JsonNode stored, String user) {
    Steering before = of(stored);
    Giver present = new Giver(Text.brief(user), stored.at("/metadata/resourceVersion").asText());
    ObjectNode recorded = Json.object();
    for (Order order : Order.values()) {
      Giver by = value(order).equals(before.value(order)) ? before.givers.get(order) : present;
      if (by != null && orders.containsKey(order)) {
        recorded
            .putObject(order.name())
            .put("value", value(order))
            .put("user", by.user())
            .put("version", by.version());
      }
    }
    return recorded.isEmpty() ? "" : recorded.toString();
  }

  private static JsonNode parse(String recorded) {
    try {
      return Json.MAPPER.readTree(recorded);
    } catch (JsonProcessingException forged) {
      return MissingNode.getInstance();
    }
  }
}
