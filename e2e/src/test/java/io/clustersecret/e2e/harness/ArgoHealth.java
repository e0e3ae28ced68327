package io.clustersecret.e2e.harness;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.luaj.vm2.Globals;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.compiler.LuaC;

/** What the manual's health check for Argo CD says of a ClusterSecret. */
public record ArgoHealth(String status, String message) {
  private static final String KEY = "resource.customizations.health.clustersecret.io_ClusterSecret";

  /** Runs the Lua as it stands in the manual. Like Argo CD by default, it offers no libraries. */
  public static ArgoHealth of(JsonNode clusterSecret) {
    String page = Disk.read(Project.root().resolve("docs/gitops.md"));
    String block = page.substring(page.indexOf(KEY)).split("```", 2)[0];
    String script =
        new KubernetesSerialization().unmarshal(block, JsonNode.class).get(KEY).asText();
    Globals lua = new Globals();
    LuaC.install(lua);
    lua.set("obj", toLua(clusterSecret));
    LuaValue health = lua.load(script).call();
    return new ArgoHealth(
        health.get("status").checkjstring(), health.get("message").checkjstring());
  }

  private static LuaValue toLua(JsonNode node) {
    return switch (node.getNodeType()) {
      case OBJECT -> {
        LuaTable table = new LuaTable();
        node.forEachEntry((key, value) -> table.set(key, toLua(value)));
        yield table;
      }
      case ARRAY ->
          LuaValue.listOf(node.valueStream().map(ArgoHealth::toLua).toArray(LuaValue[]::new));
      case STRING -> LuaValue.valueOf(node.asText());
      case NUMBER -> LuaValue.valueOf(node.asDouble());
      case BOOLEAN -> LuaValue.valueOf(node.asBoolean());
      default -> LuaValue.NIL;
    };
  }
}
