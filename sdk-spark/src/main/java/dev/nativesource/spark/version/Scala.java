package dev.nativesource.spark.version;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import scala.Function1;
import scala.Option;
import scala.PartialFunction;
import scala.Tuple2;
import scala.collection.JavaConverters;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;
import scala.runtime.AbstractPartialFunction;

/**
 * Converts to and from Scala's types, with what 2.12 and 2.13 have in common. Spark's {@code Seq}
 * is the general one in 2.12 and the immutable one in 2.13, so this takes the first and gives the
 * second.
 */
@SuppressWarnings("deprecation") // Scala 2.12 has no other converters.
public final class Scala {
  private Scala() {}

  public static <T> List<T> asJava(scala.collection.Seq<T> values) {
    return JavaConverters.seqAsJavaList(values);
  }

  public static <K, V> Map<K, V> asJava(scala.collection.Map<K, V> entries) {
    return JavaConverters.mapAsJavaMap(entries);
  }

  public static <T> Optional<T> asJava(Option<T> value) {
    return value.isDefined() ? Optional.of(value.get()) : Optional.empty();
  }

  /** Returns a vector, which takes no time to index. */
  public static <T> Seq<T> seq(List<T> values) {
    return JavaConverters.asScalaBuffer(values).toVector();
  }

  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    scala.collection.immutable.Map<K, V> map = Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : entries.entrySet()) {
      map = map.$plus(new Tuple2<>(entry.getKey(), entry.getValue()));
    }
    return map;
  }

  public static <T> Option<T> option(Optional<T> value) {
    return Option.apply(value.orElse(null));
  }

  /** Returns a partial function that is defined everywhere. */
  public static <A, B> PartialFunction<A, B> total(Function1<A, B> function) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(A argument) {
        return true;
      }

      @Override
      public B apply(A argument) {
        return function.apply(argument);
      }
    };
  }
}
