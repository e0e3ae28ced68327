package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;
import java.util.Map;

/** One thing that a user does. */
sealed interface Step {
  record Create(String name, ObjectNode fields) implements Step {}

  record Edit(String name, ObjectNode patch) implements Step {}

  /** With {@code onceObserved}, the user first waits for observedGeneration to catch up. */
  record Delete(String name, boolean onceObserved) implements Step {}

  record PutNamespace(String name, State.Tags tags) implements Step {}

  record DeleteNamespace(String name) implements Step {}

  record PutSource(Place place, Map<String, String> values) implements Step {}

  /** Puts a foreign object in place of whatever is there. */
  record Plant(Place place, Foreign kind, String lookalikeOf, Content content) implements Step {}

  /** Deletes whatever is there. */
  record Remove(Place place) implements Step {}

  /** Does nothing unless a copy is there. */
  record Damage(Place place, Harm harm) implements Step {}

  /** Applies a ServiceAccount that lists a pull secret of its own, and no other. */
  record PutAccount(String namespace) implements Step {}

  /** Waits for the condition Ready. */
  record AwaitReady(String name) implements Step {}

  /** Gives an order for the revision that status shows, or one stage. The webhook may refuse it. */
  record Steer(String name, Order order, String stage) implements Step {}

  record BackUp(String name) implements Step {}

  /** Creates the ClusterSecret of the last backup, which had these fields. */
  record Restore(String name, ObjectNode fields, boolean withRevisions) implements Step {}

  /** Registers this cluster as another one, under this name. */
  record Register(String name, Access access) implements Step {}

  sealed interface OfPods extends Step {}

  /** Makes a Deployment that uses the copy. */
  record Deploy(Place copy, String name, Restart restart) implements OfPods {}

  /** Makes a bare Pod that uses the copy. */
  record RunPod(Place copy, String name) implements OfPods {}

  /** Deletes a Deployment or a bare Pod. */
  record Undeploy(String namespace, String name) implements OfPods {}

  record DeletePods(String namespace) implements OfPods {}

  /** The container of the newest Pod fails. */
  record Crash(String namespace, int times, boolean recovers) implements OfPods {}

  record Pause(int millis) implements Step {}

  enum Order {
    APPROVE,
    UNDO,
    RETRY,
    EXPEDITE;

    String annotation() {
      return "clustersecret.io/" + name().toLowerCase(Locale.ROOT);
    }
  }

  /** How a Deployment asks to be restarted. */
  enum Restart {
    NEVER,
    ROLLING,
    BY_EVICTION
  }

  enum Access {
    WORKING,
    WRONG_TOKEN,
    UNREGISTERED
  }

  enum Foreign {
    PLAIN,
    /** From a copy in another namespace, marks and all. */
    DUPLICATED,
    CONTROLLED_BY_ANOTHER,
    LEFT_BY_THE_PYTHON_OPERATOR
  }

  enum Harm {
    OVERWRITE_DATA,
    ADD_KEY,
    REMOVE_LABELS,
    REMOVE_OWNER_REFERENCE,
    ADD_OWN_LABEL
  }
}
