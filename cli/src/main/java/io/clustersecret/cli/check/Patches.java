package io.clustersecret.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The patches that kustomization files list, and the ClusterSecrets that they change. */
final class Patches {
  private static final Set<String> KUSTOMIZATIONS =
      Set.of("kustomization.yaml", "kustomization.yml", "Kustomization");

  private final Set<Path> files = new HashSet<>();
  private final Set<String> names = new HashSet<>();
  private boolean changeAny;

  static boolean isKustomization(Path file) {
    return KUSTOMIZATIONS.contains(String.valueOf(file.getFileName()));
  }

  boolean contains(Path file) throws IOException {
    return files.contains(file.toRealPath());
  }

  boolean change(String clusterSecret) {
    return changeAny || names.contains(clusterSecret);
  }

  void addFrom(Path kustomization) {
    try (InputStream file = Files.newInputStream(kustomization)) {
      DocumentText text = new DocumentText(file);
      while (text.nextDocument()) {
        YamlNode root = new NodeParser(text, (list, item) -> {}).parse();
        if (text.finishDocument() == null && root != null) {
          for (String list : List.of("patches", "patchesStrategicMerge", "patchesJson6902")) {
            root.list(list).forEach(patch -> add(kustomization, patch));
          }
        }
      }
    } catch (IOException | UnreadableDocument e) {
      // The kustomization is reported when its own turn comes.
    }
  }

  private void add(Path kustomization, YamlNode patch) {
    YamlNode target = patch.field("target");
    if (target != null && target.text("kind").equals("ClusterSecret")) {
      // Without a plain name, the target is a pattern or a selector.
      changeAny |= !target.text("name").matches("[-.a-z0-9]+");
      names.add(target.text("name"));
    }
    String pathOrText =
        patch instanceof YamlNode.Scalar scalar
            ? scalar.value().asText()
            : patch.text("path") + patch.text("patch");
    try {
      addNames(new ByteArrayInputStream(pathOrText.getBytes(UTF_8)));
      Path path = kustomization.resolveSibling(pathOrText);
      if (Files.isRegularFile(path)) {
        files.add(path.toRealPath());
        try (InputStream file = Files.newInputStream(path)) {
          addNames(file);
        }
      }
    } catch (IOException | InvalidPathException e) {
      // kustomize cannot read it either, and says so.
    }
  }

  private void addNames(InputStream patch) throws IOException {
    Documents.read(patch, each -> names.add(each.manifest().at("/metadata/name").asText()));
  }
}
