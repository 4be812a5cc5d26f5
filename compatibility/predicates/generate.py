#!/usr/bin/env python3
"""Writes the cases that the Java, Rust and C++ evaluators of predicates must all agree with: cases.json for the basic
types, and arrow-types.json for those of EXTENSION_ARROW_TYPES.

Each file has `columns`, each with a `name`, a `dataType` and `values` that are spelled as the contract's literals. A
struct has `fields` too, and its values only say which rows are not null. Each of the `cases` has a `predicate` and its
`truth`, with a letter for each row: T, F, or N for null. The truth comes from the rules in docs/predicates.md, restated here.

In arrow-types.json, a column may also have the `zone` of its timestamps, or the name of the `extension` type that its
`dataType` stores. Neither changes a truth.
"""

import base64
import json
import math
import operator
import struct
from decimal import Decimal
from pathlib import Path
from uuid import UUID

ROWS = 12


def integers(bits):
    top = 2 ** (bits - 1)
    return [0, -1, top - 1, None, 1, -top, top - 2, -top + 1, 100, 1]


def floats(tiny, huge):
    return [0.0, -1.5, 0.1, None, -0.0, -huge, tiny, "NaN", "Infinity", "-Infinity", huge]


def digits(*values):
    return [value if value is None else str(value) for value in values]


def binary(*values):
    return [value if value is None else base64.b64encode(value).decode() for value in values]


MICROS = [0, -1, 253402300799999999, None, 1, -62135596800000000, 1000, 999999, 1000000, 1]

# The first three values of each column are the literals that it is compared with.
COLUMNS = {
    "flag": ("boolean", [True, False, True, None, False]),
    "i8": ("tinyint", integers(8)),
    "i16": ("smallint", integers(16)),
    "i32": ("int", integers(32) + [2**24 + 1]),
    "i64": ("bigint", integers(64) + [2**53 + 1]),
    "f32": ("float", floats(1e-40, 3e38)),
    "f64": ("double", floats(5e-324, 1.7e308)),
    "price": ("decimal(9,2)", ["0.00", "-0.01", "9999999.99", None, "0.01", "-9999999.99", "1.00", "100.00", "-1.50"]),
    # 2^64 and its neighbours differ in the high word, or in the top bit of the low one.
    "wide": ("decimal(38,0)", digits(2**64, -(2**63), 10**38 - 1, None, 0, 2**64 - 1, 2**63, -1, -(2**64), 1 - 10**38)),
    # In UTF-16 the emoji sorts before U+FFFD, and as signed bytes both sort before "a".
    "text": (
        "string",
        ["ab", "", "\ufffd", None, "\U0001f600", "a", "ab ", "Ab", "caf\u00e9", "a\0b", "100%_\\ab", "abcdefghijklmnopab"],
    ),
    "bytes": ("binary", binary(b"\x80", b"", b"\x00\xff", None, b"\x7f", b"\xff", b"\x00", b"\x80\x00", b"a")),
    "day": ("date", [0, -1, 2932896, None, 1, -719162, 20000, 1]),
    "instant": ("timestamp", MICROS),
    "local": ("timestamp_ntz", MICROS),
}

# 1 and 1001 would equal their neighbours in a coarser unit, and the ends would overflow a finer one.
COUNTS = [1001, -1, 2**63 - 1, None, 1000, -(2**63), 0, 1, -1000, 2**63 - 2, 999]


def times(digits):
    second = 10**digits
    return [30600 * second + 1, 0, 86400 * second - 1, None, 30600 * second, 1, 30600 * second - 1, 86399 * second]


def uuids(*values):
    return [value if value is None else str(UUID(int=value)) for value in values]


ARROW_COLUMNS = {
    **{f"instant{digits}": (f"timestamp({digits})", COUNTS) for digits in (0, 3, 9)},
    **{f"local{digits}": (f"timestamp_ntz({digits})", COUNTS) for digits in (0, 3, 9)},
    **{f"time{digits}": (f"time({digits})", times(digits)) for digits in (0, 3, 6, 9)},
    "paris6": ("timestamp", MICROS),
    "paris9": ("timestamp(9)", COUNTS),
    # UUIDs are ordered by their unsigned bytes. Signed halves, or little-endian ones, would order these otherwise.
    "key": ("uuid", uuids(2**127, 2**63, 2**128 - 1, None, 0, 2**127 - 1, 2**63 - 1, 255, 256, 2**64, 0xABCDEF << 100)),
    "document": ("string", ['{"a":1}', "[]", "null", None, '{"a": 1}', '"\u00e9"', "1"]),
}

ANNOTATIONS = {
    "paris6": {"zone": "Europe/Paris"},
    "paris9": {"zone": "Europe/Paris"},
    "document": {"extension": "arrow.json"},
}

COMPARISONS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SEARCHES = {"STARTS_WITH": bytes.startswith, "ENDS_WITH": bytes.endswith, "CONTAINS": operator.contains}


def leaf(name, data_type, values, shift=0):
    rows = [values[(row + shift) % len(values)] for row in range(ROWS)]
    return {"name": name, "dataType": data_type, **ANNOTATIONS.get(name, {}), "values": rows}


def group(name, null_rows, fields):
    values = [None if row in null_rows else True for row in range(ROWS)]
    return {"name": name, "dataType": "struct", "values": values, "fields": fields}


def pair(name, data_type, values):
    """A column to compare with. It has the same value in three rows, and elsewhere the value from four rows on."""
    own, shifted = (leaf(name, data_type, values, shift)["values"] for shift in (0, 4))
    return leaf(name, data_type, [(own if row in (1, 3, 7) else shifted)[row] for row in range(ROWS)])


def paired(columns):
    others = group("other", [2], [pair(name, *column) for name, column in columns.items()])
    return [leaf(name, *column) for name, column in columns.items()] + [others]


TABLE = paired(COLUMNS) + [
    group("a", [1], [leaf("b", "int", [1, 1, None, 2]), group("c", [4], [leaf("d", "int", [1, 1, 2, None, 1])])]),
    leaf("a.b", "int", [2, 1, 1]),
    # These two have every pair of truth values.
    leaf("p", "boolean", [True, False, None]),
    leaf("q", "boolean", [True] * 3 + [False] * 3 + [None] * 3),
]


def column(*path):
    return {"type": "column", "name": list(path)}


def literal(data_type, value):
    return {"type": "literal", "dataType": data_type, "value": value}


def call(name, *children):
    return {"type": "function", "name": name, "children": list(children)}


def decode(data_type, value):
    if value is None:
        return None
    if data_type == "float":
        return struct.unpack("f", struct.pack("f", float(value)))[0]
    if data_type.startswith("decimal"):
        return Decimal(value)
    if data_type == "uuid":
        return UUID(value).bytes
    return {"double": float, "string": str.encode, "binary": base64.b64decode}.get(data_type, lambda same: same)(value)


def compare(name, left, right):
    if left is None or right is None:
        return None
    if isinstance(left, float) or isinstance(right, float):
        left, right = ((1, 0.0) if math.isnan(side) else (0, float(side)) for side in (left, right))
    return COMPARISONS[name](left, right)


def fold(decisive, truths):
    """OR if `decisive` is true, and AND if it is false."""
    return decisive if decisive in truths else None if None in truths else not decisive


def evaluate(node, table, row):
    if node["type"] == "literal":
        return decode(node["dataType"], node["value"])
    if node["type"] == "column":
        found = {"fields": table}
        for part in node["name"]:
            (found,) = (field for field in found["fields"] if field["name"] == part)
            if found["values"][row] is None:
                return None
        return decode(found["dataType"], found["values"][row])
    name, values = node["name"], [evaluate(child, table, row) for child in node["children"]]
    if name in COMPARISONS:
        return compare(name, *values)
    if name == "<=>":
        return values[0] is values[1] if None in values else compare("=", *values)
    if name == "IN":
        return fold(True, [compare("=", values[0], candidate) for candidate in values[1:]])
    if name in ("AND", "OR"):
        return fold(name == "OR", values)
    if name in ("IS_NULL", "IS_NOT_NULL"):
        return (values[0] is None) == (name == "IS_NULL")
    if None in values:
        return None
    return not values[0] if name == "NOT" else SEARCHES[name](*values)


def comparisons(columns):
    for name, (data_type, values) in columns.items():
        own, other, null = column(name), column("other", name), literal(data_type, None)
        first, second, third = (literal(data_type, value) for value in values[:3])
        for comparison in [*COMPARISONS, "<=>"]:
            yield from (call(comparison, own, first), call(comparison, own, third))
            yield from (call(comparison, second, own), call(comparison, own, other))
        yield from (call("=", own, null), call("<=>", own, null), call("IS_NULL", own), call("IS_NOT_NULL", other))
        yield from (call("IN", own, third, first, third), call("IN", other, second, null), call("IN", own, other, third))


def predicates():
    yield from comparisons(COLUMNS)

    for name, data_type in [("f32", "float"), ("f64", "double")]:
        zero = literal(data_type, -0.0)
        yield from (call(test, column(name), zero) for test in [*COMPARISONS, "<=>", "IN"])

    for search in SEARCHES:
        for part in ["", "a", "ab", "b ", "%", "_", "\\", "\0", "\u00e9", "\U0001f600", "abcdefghijklmnopab"]:
            yield call(search, column("text"), literal("string", part))
        yield call(search, column("text"), literal("string", None))
        yield call(search, column("text"), column("other", "text"))

    for left, right in [
        (column("i8"), literal("bigint", 2**32 + 1)),
        (column("i32"), column("i64")),
        (column("i32"), literal("float", float(2**24))),
        (column("i64"), literal("double", float(2**53))),
        (column("f32"), literal("double", 0.1)),
        (column("f32"), column("f64")),
        (column("price"), literal("int", 100)),
        (column("price"), literal("decimal(4,3)", "-1.499")),
        (column("price"), literal("decimal(2,1)", "-1.5")),
    ]:
        yield from (call(comparison, left, right) for comparison in ("=", "<", ">"))

    one = literal("int", 1)
    yield from (call("=", column(*path), one) for path in [("a", "b"), ("a.b",), ("a", "c", "d")])
    yield from (call("IS_NULL", column(*path)) for path in [("a",), ("a", "b"), ("a", "c"), ("a", "c", "d")])

    left, right = (call("=", column(name), literal("boolean", True)) for name in ("p", "q"))
    yield from (call(name, left, right) for name in ("AND", "OR", "=", "<=>"))
    yield call("NOT", left)
    yield call("IS_NULL", call("AND", left, right))
    yield call("OR", call("AND", left, call("NOT", right)), call("NOT", call("OR", left, call("IS_NULL", column("i32")))))


def lines(values):
    return "[\n" + ",\n".join(json.dumps(value, separators=(",", ":")) for value in values) + "\n]"


def truth(predicate, table):
    return "".join({True: "T", False: "F", None: "N"}[evaluate(predicate, table, row)] for row in range(ROWS))


def write(name, table, predicates):
    cases = [{"truth": truth(predicate, table), "predicate": predicate} for predicate in predicates]
    Path(__file__).with_name(name).write_text(f'{{"columns":{lines(table)},"cases":{lines(cases)}}}\n')


write("cases.json", TABLE, predicates())
write("arrow-types.json", paired(ARROW_COLUMNS), comparisons(ARROW_COLUMNS))
