"""parquet_types.py make DIRECTORY: saves files with the types that Spark's list lacks.
parquet_types.py compare ORIGINAL COPY...: for each pair of files, prints each type in whose place
pyarrow finds another, and fails if it finds other values.
"""

import datetime
import decimal
import sys
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as parquet


class Extension(pa.ExtensionType):
    """Any extension type. Without a registered one, pyarrow shows only the storage."""

    def __init__(self, name, storage, metadata=b""):
        self.metadata = metadata
        super().__init__(storage, name)

    def __arrow_ext_serialize__(self):
        return self.metadata

    @classmethod
    def named(cls, name):
        def deserialize(subclass, storage, metadata):
            return subclass(name, storage, metadata)

        subclass = type(name, (cls,), {"__arrow_ext_deserialize__": classmethod(deserialize)})
        pa.register_extension_type(subclass(name, pa.binary()))
        return lambda storage, metadata: subclass(name, storage, metadata)


wkb, period = Extension.named("geoarrow.wkb"), Extension.named("example.period")


def make(directory):
    def save(name, store_schema=True, **columns):
        parquet.write_table(pa.table(columns), directory / f"{name}.parquet", store_schema=store_schema)

    save("nanoseconds", at=pa.array([1772352000_000000001, -1], pa.timestamp("ns")))
    save("durations", wait=pa.array([5, 3600], pa.duration("s")))
    save("vectors", v=pa.array([[1.0, 2.0], [3.0, 4.0]], pa.list_(pa.float32(), 2)))
    ids = pa.array([uuid.UUID(int=2**127).bytes, None], pa.binary(16))
    point = pa.array([bytes.fromhex("0101000000000000000000f03f0000000000000040"), None])
    places = dict(
        geometry=wkb(pa.binary(), b'{"crs": "EPSG:3857"}').wrap_array(point),
        geography=wkb(pa.binary(), b'{"crs": "OGC:CRS84", "edges": "spherical"}').wrap_array(point),
    )
    save("places", store_schema=False, **places)
    save(
        "others",
        zoned=pa.array([1, None], pa.timestamp("ns", "Europe/Paris")),
        millis=pa.array([datetime.time(8, 30), None], pa.time32("ms")),
        nanos=pa.array([1, None], pa.time64("ns")),
        micros=pa.array([1, None], pa.duration("us")),
        half=pa.array([1.5, None], pa.float32()).cast(pa.float16()),
        wide=pa.array([decimal.Decimal("-" + "9" * 48 + ".25"), None], pa.decimal256(50, 2)),
        json=pa.array(['{"a": 1}', None], pa.json_()),
        ids=pa.ListArray.from_arrays([0, 2, 2], pa.uuid().wrap_array(ids)),
        nested=pa.array([{"wait": 1, "pair": [1, None]}, {"pair": [2, 3]}], pa.struct({"wait": pa.duration("ns"), "pair": pa.list_(pa.int32(), 2)})),
        tensor=pa.fixed_shape_tensor(pa.float32(), [2, 1]).wrap_array(pa.array([[1, 2], [3, 4]], pa.list_(pa.float32(), 2))),
        month=period(pa.int64(), b"month").wrap_array(pa.array([660, None])),
        **places,
    )


def parts(array):
    """The type and the values of each level. A copy makes every field nullable, and renames the parts of lists."""
    of = array.type
    if isinstance(of, pa.BaseExtensionType):
        yield f"{of} {getattr(of, 'metadata', '')}", array.is_valid()
        yield from parts(array.storage)
    elif pa.types.is_struct(of):
        yield f"struct{[field.name for field in of]}", array.is_valid()
        for child in array.flatten():
            yield from parts(child)
    elif pa.types.is_fixed_size_list(of):
        yield f"list[{of.list_size}]", array.is_valid()
        yield from parts(array.flatten())
    elif pa.types.is_nested(of):
        yield "map" if pa.types.is_map(of) else "list", array.is_valid()
        yield "offsets", array.offsets
        yield from parts(array.values)
    else:
        yield str(of), array


def read(path):
    # Arrow's threads can abort the interpreter if they are still at work when it exits.
    file = parquet.ParquetFile(path, pre_buffer=False, coerce_int96_timestamp_unit="us")
    table = file.read(use_threads=False)
    table.validate(full=True)
    return table


def compare(original, copy):
    expected, found = read(original), read(copy)
    assert expected.column_names == found.column_names, f"{copy} has the columns {found.column_names}"
    for name, *columns in zip(expected.column_names, expected, found):
        for (old, before), (new, after) in zip(*(parts(column.combine_chunks()) for column in columns)):
            if old != new:
                print(f"{Path(original).stem}: {old} -> {new}")
            # As text, NaN equals itself and -0.0 differs from 0.0.
            texts = [values.to_string(window=10**6) for values in (before.cast(after.type), after)]
            assert texts[0] == texts[1], f"{copy} differs in the column {name}"


if sys.argv[1] == "make":
    make(Path(sys.argv[2]))
else:
    for pair in zip(sys.argv[2::2], sys.argv[3::2]):
        compare(*pair)
