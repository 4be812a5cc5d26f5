package dev.nativesource.internal.packaging;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipException;

/**
 * What a package says of itself. Its {@code abiVersion} is the version of the format too.
 *
 * @param fileFormats those of the sources that Spark uses as file formats
 * @param libraries the zip entry for each platform
 * @param digests the SHA-256 of each library, carried ones too, by its entry. It is empty unless
 *     the package is laid out to be merged with others.
 */
public record Manifest(
    List<String> dataSources,
    List<String> fileFormats,
    Map<String, String> libraries,
    Map<String, String> digests) {
  public static final String ENTRY = "spark-native-datasource.json";

  /** Where a mergeable package has its libraries, and a copy of its manifest for each source. */
  public static final String FOLDER = "META-INF/nativesource/";

  private static final int ABI_VERSION = 1;
  private static final int LAYOUT_VERSION = 1;
  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern PORTABLE_NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_-]*");

  /** Creating a mapper is slow, and most programs never meet a package. */
  private static final class Json {
    static final ObjectMapper MAPPER =
        new ObjectMapper()
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  }

  /** Returns whether a source's name can be part of an entry's name. */
  public static boolean isPortableName(String source) {
    return PORTABLE_NAME.matcher(source).matches();
  }

  /** Returns the entry with a source's own copy of the manifest. */
  public static String entryFor(String source) {
    return FOLDER + source.toLowerCase(Locale.ROOT) + ".json";
  }

  static byte[] readBytes(InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw new IOException("its manifest is past the limit of 1 MiB");
    }
    return bytes;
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
    return new Manifest(names, fileFormats, libraries, parseDigests(json.path("nativesource")));
  }

  /** A later layout is one more unknown field, and leaves a package that is read as a whole. */
  private static Map<String, String> parseDigests(JsonNode extension) throws IOException {
    Map<String, String> digests = new TreeMap<>();
    if (extension.path("layoutVersion").asInt() == LAYOUT_VERSION) {
      for (Map.Entry<String, JsonNode> file : extension.path("sha256").properties()) {
        expect(file.getValue().isTextual(), "a digest for " + file.getKey(), file.getValue());
        PackageFile.checkEntryName(file.getKey());
        digests.put(file.getKey(), file.getValue().asText());
      }
    }
    return digests;
  }

  boolean isMergeable() {
    return !digests.isEmpty();
  }

  /** Returns the entries that it names. */
  List<String> entries() {
    return Stream.concat(libraries.values().stream(), digests.keySet().stream()).toList();
  }

  void checkDigest(String entry, String found) throws ZipException {
    if (!found.equals(digests.get(entry))) {
      throw new ZipException(
          "its entry %s is not the one that was packaged: expected SHA-256 %s but found %s. Package it again, and keep build tools from filtering it"
              .formatted(entry, digests.getOrDefault(entry, "none"), found));
    }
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
    ObjectNode json =
        Json.MAPPER
            .createObjectNode()
            .put("abiVersion", ABI_VERSION)
            .putPOJO("dataSources", dataSources)
            .putPOJO("fileFormats", fileFormats)
            .putPOJO("libraries", libraries);
    if (isMergeable()) {
      json.putObject("nativesource")
          .put("layoutVersion", LAYOUT_VERSION)
          .putPOJO("sha256", digests);
    }
    return Json.MAPPER.writeValueAsBytes(json);
  }
}
