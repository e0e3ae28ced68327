package io.clustersecret.common.kube;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import io.clustersecret.common.rules.Fixtures;
import io.clustersecret.common.text.Json;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ShallowFieldSetsTest {
  @Test
  void onlyTheDeeperLevelsOfTheSetsInManagedFieldsAreLeftOut() throws IOException {
    String object =
        """
        data: {fieldsV1: 'a key like any other'}, items: [{fieldsV1: 1}],
        metadata: {managedFields: [{%s manager: 'a'}, {manager: 'b' %s}], name: 'db'}""";
    String set = "fieldsV1: {'f:data': {'f:a': {}}, 'f:type': {}}";
    String top = "fieldsV1: {'f:data': {}, 'f:type': {}}";
    byte[] whole = Json.bytes(Fixtures.json(object.formatted(set + ",", "," + set)));

    try (JsonParser json = Json.MAPPER.createParser(whole)) {
      json.nextToken();
      assertThat(Api.TREE.read(json))
          .isEqualTo(Fixtures.json(object.formatted(top + ",", "," + top)));
    }
  }
}
