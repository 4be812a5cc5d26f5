package dev.nativesource.cli.terminal;

import java.util.HexFormat;

/** Keeps text that came from data from driving a terminal. */
public final class Text {
  private static final int ZERO_WIDTH_NON_JOINER = 0x200C;
  private static final int ZERO_WIDTH_JOINER = 0x200D;

  private Text() {}

  /** Returns the text on one line, with its control characters escaped as in JSON. */
  public static String printable(String text) {
    var out = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char unit = text.charAt(i);
      switch (unit) {
        case '\n' -> out.append("\\n");
        case '\r' -> out.append("\\r");
        case '\t' -> out.append("\\t");
        default -> {
          if (isControl(unit)) {
            out.append(escape(unit));
          } else {
            out.append(unit);
          }
        }
      }
    }
    return out.toString();
  }

  /** Returns whether a character moves the cursor, starts a command or reorders its line. */
  public static boolean isControl(char unit) {
    return switch (Character.getType(unit)) {
      case Character.CONTROL, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR -> true;
      // Persian words and emoji are spelled with the joiners.
      case Character.FORMAT -> unit != ZERO_WIDTH_JOINER && unit != ZERO_WIDTH_NON_JOINER;
      default -> false;
    };
  }

  /** Returns a character as JSON's six-character escape. */
  public static String escape(char unit) {
    return "\\u" + HexFormat.of().toHexDigits(unit);
  }

  /** Estimates how many cells of a terminal printable text takes. */
  static int width(String text) {
    int width = 0;
    for (int i = 0; i < text.length(); ) {
      int point = text.codePointAt(i);
      width += width(point);
      i += Character.charCount(point);
    }
    return width;
  }

  private static int width(int point) {
    return switch (Character.getType(point)) {
      case Character.NON_SPACING_MARK, Character.ENCLOSING_MARK, Character.FORMAT -> 0;
      default -> isWide(point) ? 2 : 1;
    };
  }

  private static boolean isWide(int point) {
    return (point >= 0x2E80 && point <= 0xA4CF) // Chinese and Japanese
        || (point >= 0xAC00 && point <= 0xD7A3) // Hangul
        || (point >= 0xFF01 && point <= 0xFF60) // full-width forms
        || (point >= 0x1F300 && point <= 0x3FFFF); // emoji and rare ideographs
  }
}
