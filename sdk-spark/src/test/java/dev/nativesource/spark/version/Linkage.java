package dev.nativesource.spark.version;

import static org.apache.xbean.asm9.Opcodes.ACC_ABSTRACT;
import static org.apache.xbean.asm9.Opcodes.ACC_FINAL;
import static org.apache.xbean.asm9.Opcodes.ACC_INTERFACE;
import static org.apache.xbean.asm9.Opcodes.ACC_PRIVATE;
import static org.apache.xbean.asm9.Opcodes.ACC_STATIC;
import static org.apache.xbean.asm9.Opcodes.H_INVOKESTATIC;
import static org.apache.xbean.asm9.Opcodes.INVOKESTATIC;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.Handle;
import org.apache.xbean.asm9.commons.ClassRemapper;
import org.apache.xbean.asm9.commons.Remapper;
import org.apache.xbean.asm9.tree.AbstractInsnNode;
import org.apache.xbean.asm9.tree.ClassNode;
import org.apache.xbean.asm9.tree.FieldInsnNode;
import org.apache.xbean.asm9.tree.InvokeDynamicInsnNode;
import org.apache.xbean.asm9.tree.MethodInsnNode;
import org.apache.xbean.asm9.tree.MethodNode;

/**
 * Finds what a JVM would refuse when it runs our classes on another Spark than they were compiled
 * against: missing classes and members, abstract methods without a body, and overridden final ones.
 */
final class Linkage {
  private static final String ENGINE =
      "(org/apache/(spark|hadoop|parquet|commons)|scala|com/fasterxml|org/slf4j)/.*";

  private final ClassLoader loader;
  private final Map<String, Optional<ClassNode>> known = new HashMap<>();
  private final Set<String> problems = new TreeSet<>();

  private Linkage(ClassLoader loader) {
    this.loader = loader;
  }

  static Set<String> problems(Path classes, String version, List<Path> jars) throws IOException {
    List<URL> urls = new ArrayList<>(List.of(classes.toUri().toURL()));
    for (Path jar : jars) {
      urls.add(jar.toUri().toURL());
    }
    try (var loader =
            new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        Stream<Path> files = Files.walk(classes)) {
      var linkage = new Linkage(loader);
      for (Path file : files.filter(it -> it.toString().endsWith(".class")).toList()) {
        var type = new ClassNode();
        new ClassReader(Files.readAllBytes(file)).accept(type, ClassReader.SKIP_DEBUG);
        if (!isForLater(type, version)) {
          linkage.check(type);
        }
      }
      return linkage.problems;
    }
  }

  private static boolean isForLater(ClassNode type, String version) {
    return Stream.ofNullable(type.invisibleAnnotations)
        .flatMap(List::stream)
        .filter(annotation -> annotation.desc.endsWith("/version/Since;"))
        .anyMatch(annotation -> ((String) annotation.values.get(1)).compareTo(version) > 0);
  }

  private void check(ClassNode type) {
    checkTypes(type);
    checkInheritance(type);
    for (MethodNode method : type.methods) {
      for (AbstractInsnNode step : method.instructions) {
        if (step instanceof MethodInsnNode call) {
          checkCall(
              type, call.owner, call.name, call.desc, call.getOpcode() == INVOKESTATIC, call.itf);
        } else if (step instanceof FieldInsnNode field) {
          checkField(type, field);
        } else if (step instanceof InvokeDynamicInsnNode lambda) {
          for (Object argument : lambda.bsmArgs) {
            if (argument instanceof Handle it && it.getDesc().startsWith("(")) {
              boolean isStatic = it.getTag() == H_INVOKESTATIC;
              checkCall(
                  type, it.getOwner(), it.getName(), it.getDesc(), isStatic, it.isInterface());
            }
          }
        }
      }
    }
  }

  @SuppressWarnings("deprecation") // Older Sparks have no other constructor of the remapper.
  private void checkTypes(ClassNode type) {
    var eachName =
        new Remapper() {
          @Override
          public String map(String name) {
            if (name.matches(ENGINE) && find(name).isEmpty()) {
              problems.add(type.name + " needs the class " + name);
            }
            return name;
          }
        };
    type.accept(new ClassRemapper(new ClassNode(), eachName));
  }

  private void checkCall(
      ClassNode user,
      String owner,
      String name,
      String descriptor,
      boolean isStatic,
      boolean ofInterface) {
    ClassNode target = find(owner).orElse(null);
    if (target == null || lineage(target).noneMatch(it -> it.name.matches(ENGINE))) {
      return;
    }
    boolean exists =
        (name.equals("<init>") ? Stream.of(target) : lineage(target))
            .flatMap(it -> it.methods.stream())
            .filter(it -> it.name.equals(name) && it.desc.equals(descriptor))
            .filter(it -> !has(it.access, ACC_PRIVATE) || !owner.matches(ENGINE))
            .anyMatch(it -> has(it.access, ACC_STATIC) == isStatic);
    if (!exists || has(target.access, ACC_INTERFACE) != ofInterface) {
      problems.add(user.name + " needs " + owner + "." + name + descriptor);
    }
  }

  private void checkField(ClassNode user, FieldInsnNode field) {
    if (field.owner.matches(ENGINE)
        && find(field.owner).stream()
            .flatMap(this::lineage)
            .flatMap(it -> it.fields.stream())
            .noneMatch(it -> it.name.equals(field.name) && it.desc.equals(field.desc))) {
      problems.add(user.name + " needs " + field.owner + "." + field.name);
    }
  }

  private void checkInheritance(ClassNode type) {
    Map<String, MethodNode> nearest = new HashMap<>();
    for (ClassNode ancestor : lineage(type).toList()) {
      for (MethodNode method : ancestor.methods) {
        String signature = method.name + method.desc;
        if (has(method.access, ACC_STATIC | ACC_PRIVATE)) {
          continue;
        }
        MethodNode nearer = nearest.get(signature);
        if (has(method.access, ACC_FINAL) && nearer != null && type.methods.contains(nearer)) {
          problems.add(type.name + " overrides the final " + signature);
        }
        if (nearer == null || has(nearer.access, ACC_ABSTRACT)) {
          nearest.put(signature, method);
        }
      }
    }
    nearest.forEach(
        (signature, method) -> {
          if (has(method.access, ACC_ABSTRACT) && !has(type.access, ACC_ABSTRACT)) {
            problems.add(type.name + " does not implement " + signature);
          }
        });
  }

  /** Returns a class, and then all that it extends or implements. */
  private Stream<ClassNode> lineage(ClassNode type) {
    Stream<ClassNode> parents =
        Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream())
            .flatMap(name -> find(name).stream());
    return Stream.concat(Stream.of(type), parents.flatMap(this::lineage)).distinct();
  }

  private Optional<ClassNode> find(String name) {
    return known.computeIfAbsent(name, this::read);
  }

  private Optional<ClassNode> read(String name) {
    try (InputStream in = loader.getResourceAsStream(name + ".class")) {
      if (in == null) {
        return Optional.empty();
      }
      var type = new ClassNode();
      new ClassReader(in).accept(type, ClassReader.SKIP_CODE);
      return Optional.of(type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean has(int access, int flags) {
    return (access & flags) != 0;
  }
}
