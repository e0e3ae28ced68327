package io.clustersecret.common.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.text.Json;
import org.jspecify.annotations.Nullable;

/**
 * What a ServiceAccount's {@code managedFields} say of its {@code imagePullSecrets}. That list is
 * atomic: whoever changes it manages all of it, and anyone else's server-side apply then conflicts.
 *
 * @param tracked false if it has no managedFields. The first apply then conflicts with every field
 * @param ourPosition the index of our own entry in managedFields; -1 if there is none
 * @param ours whether we manage the list
 * @param other a manager of the list other than us
 * @param applier a manager that wrote the list by server-side apply
 */
public record ListManagers(
    boolean tracked,
    int ourPosition,
    boolean ours,
    @Nullable String other,
    @Nullable String applier) {

  public static ListManagers of(JsonNode serviceAccount) {
    JsonNode entries = serviceAccount.at("/metadata/managedFields");
    int ourPosition = -1;
    boolean ours = false;
    String other = null;
    String applier = null;
    for (int i = 0; i < entries.size(); i++) {
      JsonNode entry = entries.path(i);
      String manager = entry.path("manager").asText();
      boolean managesList = entry.path("fieldsV1").has("f:imagePullSecrets");
      boolean applies = entry.path("operation").asText().equals("Apply");
      if (manager.equals(Marks.MANAGER) && !applies) {
        ourPosition = i;
        ours = managesList;
      } else if (managesList) {
        other = manager;
        applier = applies ? manager : applier;
      }
    }
    return new ListManagers(!entries.isEmpty(), ourPosition, ours, other, applier);
  }

  /** Whether, because of us, a server-side apply of the list would conflict. */
  public boolean wouldConflict(PullSecretEntries entries) {
    return ours || (!tracked && !entries.added().isEmpty());
  }

  /** The JSON patch operation after which we manage our annotation, and nothing else. */
  public ObjectNode manageOnlyOurMark() {
    ObjectNode entry =
        Json.object()
            .put("manager", Marks.MANAGER)
            .put("operation", "Update")
            .put("apiVersion", "v1")
            .put("fieldsType", "FieldsV1");
    entry.withObject("/fieldsV1/f:metadata/f:annotations").putObject("f:" + Marks.PULL_SECRETS);
    String path = "/metadata/managedFields";
    if (!tracked) {
      return Json.patchOperation("add", path, Json.array().add(entry));
    }
    return ourPosition < 0
        ? Json.patchOperation("add", path + "/-", entry)
        : Json.patchOperation("replace", path + "/" + ourPosition, entry);
  }
}
