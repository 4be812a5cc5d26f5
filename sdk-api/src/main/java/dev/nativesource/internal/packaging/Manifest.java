package dev.nativesource.internal.packaging;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a package says of itself. Its {@code abiVersion} is the version of the format too.
 *
 * @param fileFormats those of the sources that Spark uses as file formats
 * @param libraries the zip entry for each platform
 */
public record Manifest(
    List<String> dataSources, List<String> fileFormats, Map<String, String> libraries) {
  public static final String ENTRY = "spark-native-datasource.json";

  private static final int ABI_VERSION = 1;

  /** Creating a mapper is slow, and most programs never meet a package. */
  private static final class Json {
    static final ObjectMapper MAPPER =
        new ObjectMapper()
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  }

  static Manifest parse(byte[] bytes) throws IOException {
    JsonNode json;
    try {
      json = Json.MAPPER.readTree(bytes);
    } catch (JacksonException e) {
      String line = e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
      throw new IOException(ENTRY + " is not JSON" + line + ": " + e.getOriginalMessage(), e);
    }
    JsonNode version = json.path("abiVersion");
    expect(
        version.isNumber() && version.asDouble() == ABI_VERSION,
        "abiVersion to be " + ABI_VERSION,
        version);
    JsonNode sources = json.path("dataSources");
    expect(sources.isArray() && !sources.isEmpty(), "dataSources to be a list of names", sources);
    List<String> names = new ArrayList<>();
    for (JsonNode name : sources) {
      expect(name.isTextual() && !name.asText().isBlank(), "a name in dataSources", name);
      expect(name.asText().equals(name.asText().strip()), "a name without spaces around it", name);
      names.add(name.asText());
    }
    JsonNode formats = json.path("fileFormats");
    expect(
        formats.isMissingNode() || formats.isArray(), "fileFormats to be a list of names", formats);
    List<String> fileFormats = new ArrayList<>();
    for (JsonNode name : formats) {
      List<String> meant = names.stream().filter(name.asText()::equalsIgnoreCase).toList();
      expect(name.isTextual() && !meant.isEmpty(), "a name from dataSources in fileFormats", name);
      fileFormats.addAll(meant);
    }
    JsonNode platforms = json.path("libraries");
    expect(
        platforms.isObject() && !platforms.isEmpty(),
        "libraries to map platforms to entries",
        platforms);
    Map<String, String> libraries = new TreeMap<>();
    for (Map.Entry<String, JsonNode> library : platforms.properties()) {
      expect(
          library.getValue().isTextual(), "an entry for " + library.getKey(), library.getValue());
      libraries.put(library.getKey(), library.getValue().asText());
    }
    return new Manifest(names, fileFormats, libraries);
  }

  private static void expect(boolean holds, String expected, JsonNode found) throws IOException {
    if (!holds) {
      throw new IOException(
          "in "
              + ENTRY
              + ", expected "
              + expected
              + " but found "
              + (found.isMissingNode() ? "nothing" : found));
    }
  }

  public byte[] toJson() throws IOException {
    return Json.MAPPER.writeValueAsBytes(
        Json.MAPPER
            .createObjectNode()
            .put("abiVersion", ABI_VERSION)
            .putPOJO("dataSources", dataSources)
            .putPOJO("fileFormats", fileFormats)
            .putPOJO("libraries", libraries));
  }
}
