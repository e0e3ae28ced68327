package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsExchange;
import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import io.clustersecret.common.kube.ApiFailure;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a registration, its absence or its size does to the ClusterSecrets that need it. */
class RemoteRegistrationsTest extends RemoteRig {
  @Test
  void theServersCertificateMustHaveItsAddressOrTheGivenName() {
    apply("db", SOURCE.formatted("hub"));
    for (String name : List.of("", "other.example")) {
      register("hub.example", "token: " + CREDENTIAL);
      awaitReady("Synced");
      register(name, "token: " + CREDENTIAL);
      awaitReady("SourceUnreachable", "the TLS handshake");
    }
  }

  @Test
  void aClientCertificateIsPresentedInPlaceOfAToken() {
    ServingCertificate client = issue("spoke");
    String certificate = "client-certificate-data: " + base64(Pem.of(client.chain()));
    onRead =
        exchange -> {
          Certificate presented =
              ((HttpsExchange) exchange).getSSLSession().getPeerCertificates()[0];
          boolean right =
              presented.equals(client.chain().get(0))
                  && !exchange.getRequestHeaders().containsKey("Authorization");
          reply(exchange, right ? 200 : 401, SECRET);
        };
    register("hub.example", certificate + ", client-key-data: " + base64(Pem.of(client.key())));
    apply("db", SOURCE.formatted("hub"));
    awaitReady("Synced");

    register("hub.example", certificate + ", client-key-data: " + base64("none"));
    awaitReady("SourceUnreachable", "client-key-data, there is no private key");
  }

  @Test
  void whileItsClusterIsUnregisteredAClusterSecretStillRevokesWhatItNoLongerSelects() {
    namespaces("other");
    apply("db", SOURCE.formatted("hub"));
    awaitReady("Synced: 2 of 2");

    apply("db", SOURCE.formatted("elsewhere") + ", matchNamespace: ['team']");
    awaitReady("SourceUnreachable: the cluster elsewhere is not registered");
    runFor(Duration.ofSeconds(5));

    assertThat(token("team", "db")).isEqualTo("one");
    assertThat(token("other", "db")).isNull();
  }

  @Test
  void aRegistrationForWhichTheOthersLeaveNoRoomWaitsUntilOneIsNoLongerUsed() {
    String root = Pem.of(authority.certificate());
    String authorities = root.repeat(190_000 / root.length());
    List<String> others = IntStream.range(0, 11).mapToObj(i -> "other-" + i).toList();
    for (String other : others) {
      register(other, authorities, "hub.example", "token: " + CREDENTIAL);
      apply(other, SOURCE.formatted(other));
      awaitReadyOf(other, "Synced");
    }

    register("hub", authorities, "hub.example", "token: " + CREDENTIAL);
    apply("db", SOURCE.formatted("hub"));
    awaitReady("SourceUnreachable", "the registrations in use would come to more than 2 MiB");

    // A renewal keeps the room of the registration that it replaces, however long it takes to read.
    api.always("GET /api/v1/namespaces/home/secrets/other-0", ApiFailure.Reason.ServerError);
    register("other-0", authorities, "hub.example", "token: renewed");
    runFor(Duration.ofMinutes(1));
    api.endFaults();
    runFor(Duration.ofMinutes(1));
    awaitReadyOf("other-0", "Synced");
    awaitReady("SourceUnreachable");

    others.forEach(this::deleteClusterSecret);
    awaitReady("Synced");
  }
}
