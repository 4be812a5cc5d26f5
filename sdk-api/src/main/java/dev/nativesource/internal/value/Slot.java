package dev.nativesource.internal.value;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.lang.reflect.Executable;
import java.lang.reflect.RecordComponent;
import org.jspecify.annotations.Nullable;

/**
 * Where a Java value goes or comes from.
 *
 * @param name a record's component, such as {@code Trip.fare}, or empty outside any record
 * @param owner the slot of the record or the collection around this one
 */
record Slot(JavaType type, String name, @Nullable Slot owner) {
  Slot {
    int depth = 0;
    for (Slot outer = owner; outer != null; outer = outer.owner) {
      if (type.raw().isRecord() && outer.type.equals(type)) {
        throw new Fault(
            ErrorCode.UNSUPPORTED_TYPE,
            "record %s is recursive: it contains itself in %s".formatted(type, name));
      }
      // An optional is a slot but no level of a column, and so is the row.
      if (++depth > 2 * (SourceSchema.MAX_DEPTH + 1)) {
        throw new Fault(ErrorCode.LIMIT_EXCEEDED, name + " is recursive, or nested too deeply");
      }
    }
  }

  static Slot of(JavaType type) {
    return new Slot(type, "", null);
  }

  static Slot ofRecord(Class<?> type) {
    if (!type.isRecord()) {
      throw new Fault(ErrorCode.INVALID_ARGUMENT, type.getName() + " is not a record");
    }
    return of(JavaType.of(type));
  }

  Class<?> raw() {
    return type.raw();
  }

  Slot element() {
    return new Slot(type.element(), name, this);
  }

  Slot argument(int index) {
    return new Slot(type.argument(index), name, this);
  }

  Slot component(RecordComponent component) {
    return new Slot(
        type.resolve(component.getGenericType()), type + "." + component.getName(), this);
  }

  /** Makes a record's constructor or accessor callable, or says what its module must open. */
  static <T extends Executable> T open(T member) {
    if (member.trySetAccessible()) {
      return member;
    }
    Class<?> record = member.getDeclaringClass();
    Module sdk = Slot.class.getModule();
    throw new Fault(
        ErrorCode.INVALID_ARGUMENT,
        "record %s is not accessible. Add \"opens %s%s;\" to %s"
            .formatted(
                record.getName(),
                record.getPackageName(),
                sdk.isNamed() ? " to " + sdk.getName() : "",
                record.getModule()));
  }

  @Override
  public String toString() {
    return name.isEmpty() ? type.toString() : "the " + type + " in " + name;
  }
}
