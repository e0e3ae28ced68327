package io.clustersecret.cli.holders;

import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.rules.Syntax;
import io.clustersecret.common.text.Text;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses {@code --source}, which is spelt like a key of {@code status.sourceVersions}. */
final class SourceArgument implements ITypeConverter<Place> {
  private static final Pattern FORM = Pattern.compile("(configmap:)?([^/:]*)/([^/]*)");

  @Override
  public Place convert(String argument) {
    Matcher parts = FORM.matcher(argument);
    if (!parts.matches()) {
      throw new TypeConversionException(
          "write NAMESPACE/NAME for a Secret in this cluster, or configmap:NAMESPACE/NAME");
    }
    return new Place(
        parts.group(1) == null ? Kind.SECRET : Kind.CONFIG_MAP,
        checked(Syntax.NAMESPACE, parts.group(2)),
        checked(Syntax.NAME, parts.group(3)));
  }

  private static String checked(Syntax syntax, String name) {
    Optional<String> objection = syntax.objection(Text.quote(name), name);
    if (objection.isPresent()) {
      throw new TypeConversionException(objection.get());
    }
    return name;
  }
}
