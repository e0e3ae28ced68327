package io.clustersecret.controller.copy;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Scope;
import io.clustersecret.controller.cache.ObjectReply;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads every copy's data for a new leader, in a few requests. A copy's marks do not prove that its
 * data is right.
 */
public final class ExistingCopies {
  private static final Logger LOG = LoggerFactory.getLogger(ExistingCopies.class);

  /** Small, because each copy can be a mebibyte. Later pages grow if the copies are small. */
  private static final int FIRST_PAGE = 25;

  private ExistingCopies() {}

  /**
   * Lists the copies in one namespace, or in {@link Scope#EVERYWHERE}. Returns false if that fails.
   */
  public static boolean read(Api api, Kind kind, String namespace, Consumer<ObjectReply> copies)
      throws InterruptedException {
    try {
      api.list(
          Request.get(Paths.all(kind, namespace)).with("labelSelector", Marks.SELECTOR),
          FIRST_PAGE,
          ObjectReply.reader(kind),
          copies);
      return true;
    } catch (ApiFailure e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      LOG.debug("Could not list the copies: {}", e.getMessage());
      return false;
    }
  }
}
