package dev.nativesource.compatibility;

import static org.objectweb.asm.Opcodes.ACC_ENUM;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;

import dev.nativesource.testlibrary.Release;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.ClassNode;

/**
 * Makes the jar that japicmp holds later code to, for {@code compatibility/record}. It has the
 * public classes and members that the docs name in code, and the classes that those lead to.
 */
class ApiRecorder {
  private static final Pattern CODE = Pattern.compile("(?s)```.*?```|`[^`]+`");
  private static final Pattern WORD = Pattern.compile("\\w+");
  private static final Pattern OWN_CLASS = Pattern.compile("dev/nativesource/[\\w/$]+");

  private final Set<String> shown = new HashSet<>();

  @Test
  void record() throws IOException {
    Path jar = Release.directory(Release.versionToRecord()).resolve("api.jar");
    for (Path page : Snippet.pages()) {
      find(CODE, Files.readString(page)).flatMap(code -> find(WORD, code)).forEach(shown::add);
    }
    Map<String, ClassNode> candidates = publicClasses();
    Deque<String> due = new ArrayDeque<>();
    candidates.keySet().stream().filter(this::isShown).forEach(due::add);
    Map<String, ClassNode> kept = new TreeMap<>();
    while (!due.isEmpty()) {
      ClassNode type = candidates.remove(due.remove());
      if (type != null) {
        prune(type);
        kept.put(type.name, type);
        signatures(type).flatMap(signature -> find(OWN_CLASS, signature)).forEach(due::add);
      }
    }
    try (var zip = new ZipOutputStream(Files.newOutputStream(jar))) {
      for (ClassNode type : kept.values()) {
        var bytes = new ClassWriter(0);
        type.accept(bytes);
        zip.putNextEntry(new ZipEntry(type.name + ".class"));
        zip.write(bytes.toByteArray());
      }
    }
  }

  private static Map<String, ClassNode> publicClasses() throws IOException {
    Map<String, ClassNode> classes = new HashMap<>();
    for (String module : List.of("sdk-api", "sdk-check", "sdk-flink")) {
      try (Stream<Path> files = Files.walk(Sources.ROOT.resolve(module + "/target/classes"))) {
        for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
          var type = new ClassNode();
          new ClassReader(Files.readAllBytes(file))
              .accept(type, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
          if (isPublic(type.access) && !type.name.matches("dev/nativesource/(internal|spi)/.*")) {
            classes.put(type.name, type);
          }
        }
      }
    }
    return classes;
  }

  private void prune(ClassNode type) {
    type.methods.removeIf(
        method ->
            !isPublic(method.access)
                || !isShown(method.name.equals("<init>") ? type.name : method.name));
    type.fields.removeIf(
        field ->
            !isPublic(field.access) || ((field.access & ACC_ENUM) == 0 && !isShown(field.name)));
    // Flink's interfaces name the connector's private state. A snippet holds it to those that
    // count.
    if (type.interfaces.removeIf(name -> name.startsWith("org/apache/flink/"))) {
      type.signature = null;
    }
  }

  private static Stream<String> signatures(ClassNode type) {
    return Stream.of(
            Stream.of(type.superName),
            type.interfaces.stream(),
            type.fields.stream().map(field -> field.desc),
            type.methods.stream().map(method -> method.desc + method.signature))
        .flatMap(names -> names);
  }

  private boolean isShown(String name) {
    return shown.contains(name.replaceFirst(".*[/$]", ""));
  }

  private static boolean isPublic(int access) {
    return (access & ACC_PUBLIC) != 0;
  }

  private static Stream<String> find(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(MatchResult::group);
  }
}
