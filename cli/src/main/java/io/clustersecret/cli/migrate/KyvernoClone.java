package io.clustersecret.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.OtherReplicators;
import io.clustersecret.common.rules.PassedOn;
import java.util.ArrayList;
import java.util.List;

/** One Secret or ConfigMap that a Kyverno rule generates. */
record KyvernoClone(KyvernoRule generator, ObjectName target, Origin origin)
    implements Replication {
  @Override
  public String subject() {
    return "the rule " + rule();
  }

  @Override
  public ReplicatedNamespaces reach(JsonNode metadata) {
    return generator.reach();
  }

  @Override
  public PassedOn copiedMetadata(JsonNode metadata) {
    return CopiedMetadata.of(metadata);
  }

  @Override
  public boolean copiesImmutability() {
    return true;
  }

  @Override
  public boolean deletesCopiesWithSource() {
    return generator.synchronize() && origin instanceof Origin.Stored;
  }

  @Override
  public boolean hasMade(JsonNode metadata) {
    return label(metadata, "policy-name").equals(generator.policy())
        && label(metadata, "policy-namespace").isEmpty()
        && label(metadata, "rule-name").equals(generator.name());
  }

  @Override
  public boolean isPulledBy(JsonNode metadata) {
    return false;
  }

  @Override
  public String rule() {
    return generator.policy() + "/" + generator.name();
  }

  @Override
  public List<String> differences() {
    List<String> differences = new ArrayList<>();
    if (!generator.synchronize()) {
      differences.add(
          "the rule does not synchronize, but a ClusterSecret does: it updates its copies, undoes edits, and revokes the copy of a namespace that stops matching");
    }
    if (generator.output() instanceof KyvernoRule.Many) {
      differences.add(
          "an object that joins the rule's cloneList later will need a ClusterSecret of its own");
    }
    if (origin instanceof Origin.Inline && target.kind() == Kind.SECRET) {
      differences.add("the manifest holds the Secret's values, as the policy does");
    }
    return differences;
  }

  private static String label(JsonNode metadata, String name) {
    return metadata.path("labels").path(OtherReplicators.KYVERNO + name).asText();
  }
}
