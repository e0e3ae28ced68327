package io.clustersecret.cli.migrate;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.cli.kubectl.Kubectl;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.rules.Syntax;
import io.clustersecret.common.text.Json;
import io.clustersecret.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds Kyverno's generate rules. */
final class KyvernoSurvey {
  private static final String GROUP = "kyverno.io";
  private static final String CEL_GROUP = "policies.kyverno.io";

  private final Kubectl kubectl;
  private final ImportReport report;
  private final @Nullable String only;

  KyvernoSurvey(Kubectl kubectl, ImportReport report, @Nullable String only) {
    this.kubectl = kubectl;
    this.report = report;
    this.only = only;
  }

  List<Replication> run() throws CommandFailure, ApiFailure {
    List<String> versions = versionsOf(GROUP);
    List<String> celVersions = versionsOf(CEL_GROUP);
    if (versions.isEmpty() && celVersions.isEmpty()) {
      throw new CommandFailure(
          "this cluster does not serve Kyverno's API, so it has no policy to import");
    }
    List<JsonNode> exceptions = list(versions, "policyexceptions");
    List<Replication> clones = new ArrayList<>();
    for (JsonNode policy : list(versions, "clusterpolicies")) {
      for (JsonNode rule : generateRules(policy)) {
        try {
          KyvernoRule read = KyvernoRule.of(policy, rule);
          checkNoneApplies(exceptions, read);
          clones.addAll(clonesOf(read));
        } catch (Untranslatable e) {
          refuse(policy, rule, requireNonNull(e.getMessage()));
        }
      }
    }
    for (JsonNode policy : list(versions, "policies")) {
      for (JsonNode rule : generateRules(policy)) {
        refuse(policy, rule, "it is in a Policy, which acts within one namespace");
      }
    }
    for (String kind : List.of("GeneratingPolicy", "NamespacedGeneratingPolicy")) {
      String resource = kind.toLowerCase(Locale.ROOT).replaceFirst("y$", "ies");
      for (JsonNode policy : list(celVersions, resource)) {
        report.fail(
            "the "
                + kind
                + " "
                + nameOf(policy)
                + " is not translated: only running its CEL would tell what it generates");
      }
    }
    return clones;
  }

  private List<Replication> clonesOf(KyvernoRule rule)
      throws Untranslatable, CommandFailure, ApiFailure {
    if (rule.output() instanceof KyvernoRule.One one) {
      return List.of(new KyvernoClone(rule, one.target(), one.origin()));
    }
    KyvernoRule.Many many = (KyvernoRule.Many) rule.output();
    List<Replication> clones = new ArrayList<>();
    for (Kind kind : many.kinds()) {
      kubectl.forEach(
          Request.get(Paths.all(kind, many.namespace())).metadataList(),
          kind + "s",
          object -> {
            Map<String, String> labels = Json.stringMap(object.at("/metadata/labels"));
            if (many.labels().stream().allMatch(label -> label.isMetBy(labels))) {
              Place source = Place.of(kind, object.path("metadata"));
              clones.add(
                  new KyvernoClone(
                      rule, source.objectName(), new Replication.Origin.Stored(source)));
            }
          });
    }
    if (clones.isEmpty()) {
      throw new Untranslatable("its cloneList selects nothing in " + many.namespace());
    }
    return clones;
  }

  private static void checkNoneApplies(List<JsonNode> exceptions, KyvernoRule rule)
      throws Untranslatable {
    for (JsonNode exception : exceptions) {
      for (JsonNode entry : exception.at("/spec/exceptions")) {
        if (PolicyFields.mayMatch(entry.path("policyName").asText(), rule.policy())
            && Json.strings(entry.path("ruleNames")).stream()
                .anyMatch(name -> PolicyFields.mayMatch(name, rule.name()))) {
          throw new Untranslatable(
              "the PolicyException " + nameOf(exception) + " may keep namespaces from its clones");
        }
      }
    }
  }

  /** Says nothing of a rule that plainly clones from another namespace than the wanted one. */
  private void refuse(JsonNode policy, JsonNode rule, String why) {
    String from =
        rule.at("/generate/clone/namespace").asText()
            + rule.at("/generate/cloneList/namespace").asText();
    if (only == null || only.equals(from) || Syntax.NAMESPACE.objection("", from).isPresent()) {
      report.fail(
          "the rule "
              + nameOf(policy)
              + "/"
              + Text.brief(rule.path("name").asText())
              + " is not translated: "
              + why);
    }
  }

  private static List<JsonNode> generateRules(JsonNode policy) {
    return policy
        .at("/spec/rules")
        .valueStream()
        .filter(rule -> PolicyFields.isSet(rule.path("generate")))
        .toList();
  }

  private static String nameOf(JsonNode object) {
    String namespace = object.at("/metadata/namespace").asText();
    return (namespace.isEmpty() ? "" : namespace + "/") + object.at("/metadata/name").asText();
  }

  /** The path of each version that the server has of an API group. */
  private List<String> versionsOf(String group) throws CommandFailure, ApiFailure {
    return kubectl.find(Request.get("/apis/" + group), "the API group " + group).stream()
        .flatMap(found -> found.path("versions").valueStream())
        .map(version -> "/apis/" + group + "/" + version.path("version").asText())
        .toList();
  }

  /** Which version has a resource differs between Kyverno's releases, so each is tried. */
  private List<JsonNode> list(List<String> versions, String resource)
      throws CommandFailure, ApiFailure {
    for (String version : versions) {
      try {
        List<JsonNode> objects = new ArrayList<>();
        kubectl.forEach(
            Request.get(version + "/" + resource), "Kyverno's " + resource, objects::add);
        return objects;
      } catch (ApiFailure e) {
        if (e.reason() != ApiFailure.Reason.NotFound) {
          throw e;
        }
      }
    }
    return List.of();
  }
}
