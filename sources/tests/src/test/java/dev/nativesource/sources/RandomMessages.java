package dev.nativesource.sources;

import static com.google.protobuf.WireFormat.WIRETYPE_END_GROUP;
import static com.google.protobuf.WireFormat.WIRETYPE_FIXED32;
import static com.google.protobuf.WireFormat.WIRETYPE_FIXED64;
import static com.google.protobuf.WireFormat.WIRETYPE_LENGTH_DELIMITED;
import static com.google.protobuf.WireFormat.WIRETYPE_START_GROUP;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Writes random messages byte by byte, with all that the wire format allows and no serializer does:
 * fields out of order, twice, in pieces, unknown, or padded. Some come out malformed.
 */
final class RandomMessages {
  private static final long[] EDGES = {
    0,
    0,
    1,
    -1,
    127,
    128,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    1L << 32,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };
  private static final double[] REALS = {
    0,
    -0.0,
    0.001,
    0.00099,
    100,
    9999999,
    1e7,
    1e23,
    2097152.25,
    Float.MIN_VALUE,
    Double.MIN_VALUE,
    Double.NaN,
    Double.NEGATIVE_INFINITY
  };
  private static final String[] TEXTS = {
    "", "a", "snake_case.Path", "é中😀", "a text that is too long for one vector register"
  };
  private static final String ESCAPED = "\"\\\t\n\b\f\r\0\u007f<&='>\u2028";
  private static final int[] TEXT_BYTES = {
    'a', 0x80, 0x90, 0xa0, 0xbf, 0xc0, 0xc3, 0xe0, 0xed, 0xf0, 0xf4, 0xff
  };

  private final Random random;
  private final List<Descriptor> packable;

  /** An {@code Any} will hold one of the {@code packable} types. */
  RandomMessages(long seed, List<Descriptor> packable) {
    this.random = new Random(seed);
    this.packable = packable;
  }

  byte[] next(Descriptor type) {
    byte[] bytes = message(type, 0);
    if (bytes.length == 0 || !oneIn(4)) {
      return bytes;
    }
    int at = random.nextInt(bytes.length);
    switch (random.nextInt(4)) {
      case 0 -> bytes = Arrays.copyOf(bytes, at);
      case 1 -> bytes[at] = (byte) random.nextInt();
      default -> bytes[at] ^= (byte) (1 << random.nextInt(8));
    }
    return bytes;
  }

  private byte[] message(Descriptor type, int depth) {
    var out = new ByteArrayOutputStream();
    if (type.getFullName().equals("google.protobuf.Any") && !oneIn(10)) {
      Descriptor content = packable.get(random.nextInt(packable.size()));
      String prefix = oneIn(100) ? "" : oneIn(100) ? "x/missing." : "types.example/";
      varint(out, 1 << 3 | WIRETYPE_LENGTH_DELIMITED);
      delimited(out, (prefix + content.getFullName()).getBytes(UTF_8));
      varint(out, 2 << 3 | WIRETYPE_LENGTH_DELIMITED);
      delimited(out, message(content, depth + 1));
      return out.toByteArray();
    }
    List<FieldDescriptor> fields = new ArrayList<>();
    for (FieldDescriptor field : type.getFields()) {
      boolean isMessage = field.getJavaType() == FieldDescriptor.JavaType.MESSAGE;
      if (field.isRequired() ? !oneIn(25) : oneIn(isMessage ? 2 + depth * depth : 2)) {
        do {
          fields.add(field);
        } while (oneIn(field.isRepeated() ? 2 : 6));
      }
    }
    Collections.shuffle(fields, random);
    for (FieldDescriptor field : fields) {
      if (oneIn(40)) {
        stray(out, oneIn(4) ? field.getNumber() : 100 + random.nextInt(3));
      }
      field(out, field, depth);
    }
    return out.toByteArray();
  }

  private void field(ByteArrayOutputStream out, FieldDescriptor field, int depth) {
    long tag = (long) field.getNumber() << 3;
    if (field.isPackable() && oneIn(2)) {
      var packed = new ByteArrayOutputStream();
      for (int count = random.nextInt(5); count > 0; count--) {
        value(packed, field, depth);
      }
      varint(out, tag | WIRETYPE_LENGTH_DELIMITED);
      delimited(out, packed.toByteArray());
    } else {
      varint(out, tag | field.getLiteType().getWireType());
      value(out, field, depth);
    }
  }

  private void value(ByteArrayOutputStream out, FieldDescriptor field, int depth) {
    switch (field.getType()) {
      case FLOAT ->
          fixed(out, oneIn(2) ? random.nextInt() : Float.floatToIntBits((float) real()), 4);
      case DOUBLE -> fixed(out, oneIn(2) ? random.nextLong() : Double.doubleToLongBits(real()), 8);
      case FIXED32, SFIXED32 -> fixed(out, integer(field), 4);
      case FIXED64, SFIXED64 -> fixed(out, integer(field), 8);
      case SINT64 -> varint(out, CodedOutputStream.encodeZigZag64(integer(field)));
      case STRING, BYTES -> delimited(out, text(field));
      case MESSAGE -> delimited(out, message(field.getMessageType(), depth + 1));
      case GROUP -> {
        out.writeBytes(message(field.getMessageType(), depth + 1));
        varint(out, field.getNumber() << 3 | WIRETYPE_END_GROUP);
      }
      case ENUM -> {
        List<EnumValueDescriptor> values = field.getEnumType().getValues();
        varint(
            out,
            oneIn(20) ? integer(field) : values.get(random.nextInt(values.size())).getNumber());
      }
      default -> varint(out, integer(field));
    }
  }

  /** A field of any wire type. */
  private void stray(ByteArrayOutputStream out, long number) {
    int[] types = {
      WIRETYPE_VARINT,
      WIRETYPE_FIXED32,
      WIRETYPE_FIXED64,
      WIRETYPE_LENGTH_DELIMITED,
      WIRETYPE_START_GROUP
    };
    int type = types[random.nextInt(types.length)];
    varint(out, number << 3 | type);
    switch (type) {
      case WIRETYPE_VARINT -> varint(out, random.nextInt(300));
      case WIRETYPE_FIXED32 -> fixed(out, random.nextInt(), 4);
      case WIRETYPE_FIXED64 -> fixed(out, random.nextLong(), 8);
      case WIRETYPE_LENGTH_DELIMITED -> delimited(out, new byte[random.nextInt(2)]);
      default -> {
        stray(out, 150);
        varint(out, number << 3 | WIRETYPE_END_GROUP);
      }
    }
  }

  private long integer(FieldDescriptor field) {
    return switch (field.getName()) {
      // These overflow now and then, but never so far that Spark wraps them around.
      case "seconds" ->
          oneIn(40)
              ? random.nextLong(9_000_000_000_000L, 9_400_000_000_000L)
              : random.nextLong(-5_000_000_000L, 60_000_000_000L);
      case "nanos" ->
          oneIn(20)
              ? random.nextInt()
              : random.nextInt(1000) * (oneIn(2) ? 1000L : oneIn(2) ? 1 : 1_000_000);
      default ->
          oneIn(3) ? EDGES[random.nextInt(EDGES.length)] : random.nextLong() >> random.nextInt(64);
    };
  }

  private double real() {
    return oneIn(2)
        ? REALS[random.nextInt(REALS.length)]
        : random.nextInt() / Math.pow(10, random.nextInt(14));
  }

  private byte[] text(FieldDescriptor field) {
    if (oneIn(field.needsUtf8Check() ? 200 : 3)) {
      byte[] bytes = new byte[random.nextInt(8)];
      for (int index = 0; index < bytes.length; index++) {
        bytes[index] = (byte) TEXT_BYTES[random.nextInt(TEXT_BYTES.length)];
      }
      return bytes;
    }
    // Spark does not escape the paths of a field mask, so these would not even be JSON there.
    boolean escaped = oneIn(6) && !field.getName().equals("paths");
    return (escaped ? ESCAPED : TEXTS[random.nextInt(TEXTS.length)]).getBytes(UTF_8);
  }

  private void delimited(ByteArrayOutputStream out, byte[] bytes) {
    varint(out, bytes.length);
    out.writeBytes(bytes);
  }

  private void varint(ByteArrayOutputStream out, long value) {
    int padded = oneIn(50) ? 1 + random.nextInt(9) : 1;
    for (int length = 1; (value & ~0x7fL) != 0 || length < padded; length++) {
      out.write((int) value | 0x80);
      value >>>= 7;
    }
    out.write((int) value);
  }

  private static void fixed(ByteArrayOutputStream out, long value, int length) {
    for (int index = 0; index < length; index++) {
      out.write((int) (value >>> (8 * index)));
    }
  }

  private boolean oneIn(int count) {
    return random.nextInt(count) == 0;
  }
}
