package io.clustersecret.webhook.spec;

import io.clustersecret.common.consumer.WorkloadKind;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ConflictPolicy;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.Scope;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.ParseResult;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Text;
import io.clustersecret.webhook.review.Review;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributes;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReview;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The person or program that sent a request, and what Kubernetes lets them do. */
final class Author {
  private static final String PATH = "/apis/authorization.k8s.io/v1/subjectaccessreviews";

  private final Api api;
  private final Review review;
  private final Scope scope;
  private final String home;
  private final EachNamespace each;

  /** {@code home} is our own namespace, which holds the registrations of other clusters. */
  Author(Api api, Review review, Scope scope, String home, EachNamespace each) {
    this.each = each;
    this.scope = scope;
    this.home = home;
    this.api = api;
    this.review = review;
  }

  /** One problem for each permission that this ClusterSecret needs and its author lacks. */
  List<Problem> overreach(ParseResult parsed, Settings settings)
      throws ApiFailure, InterruptedException {
    List<Problem> problems = new ArrayList<>();
    String who = "forbidden: the user " + Text.quote(review.username()) + " may not ";
    for (Source source : parsed.partial().sources()) {
      if (!mayRead(source.place())) {
        problems.add(
            new Problem(
                source.field(),
                who
                    + "get "
                    + objectToAuthorize(source.place()).inWords()
                    + (source.place().isRemote()
                        ? ", and so may not read from the cluster of that name"
                        : ", and so may not share it")
                    + "; ask for that permission"));
      }
    }
    Kind kind = parsed.partial().target().kind();
    // The right to write ClusterSecrets implies creating Secrets everywhere, but no other kind.
    if (kind != Kind.SECRET && !mayEverywhere("create", "", kind.resource())) {
      problems.add(
          new Problem(
              "target.kind",
              who
                  + "create "
                  + kind
                  + "s "
                  + everywhere()
                  + ", which these copies need; ask for that permission"));
    }
    ConflictPolicy policy = parsed.partial().policies().conflict();
    if (policy != ConflictPolicy.Skip && !mayEverywhere("update", "", kind.resource())) {
      String why =
          policy == ConflictPolicy.Replace && settings.replaceExisting()
              ? "Replace, the default here, needs"
              : policy + " needs";
      problems.add(
          new Problem(
              "conflictPolicy",
              who + "update " + kind + "s " + everywhere() + ", which " + why + "; write Skip"));
    }
    if (settings.pullSecrets()
        && !parsed.partial().serviceAccounts().isEmpty()
        && !mayEverywhere("patch", "", "serviceaccounts")) {
      problems.add(
          new Problem(
              "serviceAccounts",
              who
                  + "patch ServiceAccounts "
                  + everywhere()
                  + ", which this field needs; remove it"));
    }
    String trusted = review.object().at("/safeguards/trustedBy").asText();
    if (Marks.isName(trusted)
        && !may("update", "clustersecret.io", "clustersecrets", Scope.EVERYWHERE, trusted)) {
      problems.add(
          new Problem(
              "safeguards.trustedBy",
              who
                  + "update the ClusterSecret "
                  + trusted
                  + ", whose old certificates this field keeps in use; ask for that permission"));
    }
    problems.addAll(overreachOfRollout(parsed.partial().rollout(), who));
    return problems;
  }

  private List<Problem> overreachOfRollout(@Nullable RolloutPolicy rollout, String who)
      throws ApiFailure, InterruptedException {
    List<Problem> problems = new ArrayList<>();
    if (rollout != null && rollout.restart() == RolloutPolicy.Restart.All) {
      for (WorkloadKind kind : WorkloadKind.RESTARTABLE) {
        if (!mayEverywhere("patch", kind.group(), kind.resource())) {
          problems.add(
              new Problem(
                  "rollout.restart",
                  who + "patch " + kind + "s " + everywhere() + ", which All needs; write OptIn"));
        }
      }
      if (!mayEverywhere("create", "", "pods/eviction")) {
        problems.add(
            new Problem(
                "rollout.restart",
                who + "evict Pods " + everywhere() + ", which All needs; write OptIn"));
      }
    }
    boolean staged =
        (rollout != null && !rollout.stages().isEmpty())
            || (review.isUpdate()
                && (!review.oldObject().at("/rollout/stages").isEmpty()
                    || review.oldObject().at("/status/rollout").hasNonNull("previousRevision")));
    if (staged && !mayEverywhere("get", "", Kind.SECRET.resource())) {
      problems.add(
          new Problem(
              "rollout.stages",
              who
                  + "get Secrets "
                  + everywhere()
                  + ", which every edit of a staged ClusterSecret needs, since it can steer a value that the sources no longer hold; ask for that permission"));
    }
    return problems;
  }

  /** An empty namespace means all of them. */
  boolean mayRead(Place place) throws ApiFailure {
    Place object = objectToAuthorize(place);
    return may("get", "", object.kind().resource(), object.namespace(), object.name());
  }

  /**
   * The object that the author must be able to get. For a source in another cluster that is the
   * Secret with the cluster's kubeconfig, because whoever has those credentials can read the
   * source.
   */
  private Place objectToAuthorize(Place place) {
    return place.cluster() == null ? place : new Place(Kind.SECRET, home, place.cluster());
  }

  /**
   * Whether the author has this permission cluster-wide, or in every namespace of a confined
   * installation.
   */
  private boolean mayEverywhere(String verb, String group, String resource)
      throws ApiFailure, InterruptedException {
    return may(verb, group, resource, Scope.EVERYWHERE, "")
        || (scope.isConfined()
            && each.all(
                scope.namespaces(), namespace -> may(verb, group, resource, namespace, "")));
  }

  private String everywhere() {
    return scope.isConfined()
        ? "in all of this installation's namespaces (" + Text.some(scope.namespaces()) + ")"
        : "in all namespaces";
  }

  private boolean may(String verb, String group, String resource, String namespace, String name)
      throws ApiFailure {
    Request request = Request.post(PATH, question(review, verb, group, resource, namespace, name));
    SubjectAccessReview answer = api.send(request, Api.model(SubjectAccessReview.class));
    return answer.getStatus() != null && Objects.equals(answer.getStatus().getAllowed(), true);
  }

  /** An authorizer may decide by any part of the author's identity, so all of it is passed on. */
  static SubjectAccessReview question(
      Review review, String verb, String group, String resource, String namespace, String name) {
    ResourceAttributes attributes = new ResourceAttributes();
    attributes.setGroup(group.isEmpty() ? null : group);
    attributes.setVersion("v1");
    attributes.setVerb(verb);
    String[] parts = resource.split("/", 2);
    attributes.setResource(parts[0]);
    attributes.setSubresource(parts.length > 1 ? parts[1] : null);
    attributes.setNamespace(namespace);
    attributes.setName(name);
    UserInfo user = review.userInfo();
    SubjectAccessReviewSpec spec = new SubjectAccessReviewSpec();
    spec.setUser(user.getUsername());
    spec.setUid(user.getUid());
    spec.setGroups(user.getGroups());
    spec.setExtra(user.getExtra());
    spec.setResourceAttributes(attributes);
    SubjectAccessReview question = new SubjectAccessReview();
    question.setSpec(spec);
    return question;
  }
}
