package dev.nativesource.spark;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Skips a test on the versions of Spark that lack the feature that it is about. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(SinceSpark.Condition.class)
public @interface SinceSpark {
  /** The first version with the feature, such as "4.1". */
  String version();

  String feature();

  final class Condition implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      return findAnnotation(context.getElement(), SinceSpark.class)
          .filter(since -> !Sparks.isAtLeast(since.version()))
          .map(since -> "Spark " + Sparks.VERSION + " lacks " + since.feature())
          .map(ConditionEvaluationResult::disabled)
          .orElse(ConditionEvaluationResult.enabled(null));
    }
  }
}
