//! Leaving out the optional fields of a footer that have another type than the format gives them.
//!
//! Some writers put fields of their own under numbers that the format assigned later. Thrift's generated
//! readers pass over those, but the `parquet` crate goes by the number alone.

use crate::format::thrift::{
    BINARY, DOUBLE, FALSE, I16, I32, I64, LIST, Reader, STRUCT, TRUE, Writer,
};
use Type::{List, Scalar, Struct};

enum Type {
    Scalar(u8),
    /// Its optional fields, and those that lead to some. Any other field is kept as it is.
    Struct(&'static [(i64, Type)]),
    List(&'static Type),
}

const OPAQUE: Type = Struct(&[]);

const FILE_METADATA: Type = Struct(&[
    (2, List(&SCHEMA_ELEMENT)),
    (4, List(&ROW_GROUP)),
    (5, List(&Struct(&[(2, Scalar(BINARY))]))),
    (6, Scalar(BINARY)),
    (7, List(&OPAQUE)),
]);

const SCHEMA_ELEMENT: Type = Struct(&[
    (1, Scalar(I32)),
    (2, Scalar(I32)),
    (3, Scalar(I32)),
    (5, Scalar(I32)),
    (6, Scalar(I32)),
    (7, Scalar(I32)),
    (8, Scalar(I32)),
    (9, Scalar(I32)),
    (10, OPAQUE),
]);

const ROW_GROUP: Type = Struct(&[
    (1, List(&COLUMN_CHUNK)),
    (4, List(&OPAQUE)),
    (5, Scalar(I64)),
    (7, Scalar(I16)),
]);

const COLUMN_CHUNK: Type = Struct(&[
    (1, Scalar(BINARY)),
    (3, COLUMN_METADATA),
    (4, Scalar(I64)),
    (5, Scalar(I32)),
    (6, Scalar(I64)),
    (7, Scalar(I32)),
]);

const COLUMN_METADATA: Type = Struct(&[
    (10, Scalar(I64)),
    (11, Scalar(I64)),
    (12, STATISTICS),
    (13, List(&OPAQUE)),
    (14, Scalar(I64)),
    (15, Scalar(I32)),
    (16, SIZE_STATISTICS),
    (17, Struct(&[(1, BOUNDING_BOX), (2, List(&Scalar(I32)))])),
]);

const STATISTICS: Type = Struct(&[
    (1, Scalar(BINARY)),
    (2, Scalar(BINARY)),
    (3, Scalar(I64)),
    (4, Scalar(I64)),
    (5, Scalar(BINARY)),
    (6, Scalar(BINARY)),
    (7, Scalar(TRUE)),
    (8, Scalar(TRUE)),
    (9, Scalar(I64)),
]);

const SIZE_STATISTICS: Type = Struct(&[
    (1, Scalar(I64)),
    (2, List(&Scalar(I64))),
    (3, List(&Scalar(I64))),
]);

const BOUNDING_BOX: Type = Struct(&[
    (5, Scalar(DOUBLE)),
    (6, Scalar(DOUBLE)),
    (7, Scalar(DOUBLE)),
    (8, Scalar(DOUBLE)),
]);

/// `None` if the footer is not valid Thrift.
pub(super) fn without_mistyped_fields(footer: &[u8]) -> Option<Vec<u8>> {
    let mut output = Writer(Vec::with_capacity(footer.len()));
    FILE_METADATA.copy(&mut Reader(footer), &mut output)?;
    Some(output.0)
}

impl Type {
    fn kind(&self) -> u8 {
        match self {
            Scalar(kind) => *kind,
            Struct(_) => STRUCT,
            List(_) => LIST,
        }
    }

    fn matches(&self, kind: u8, mut value: Reader) -> bool {
        match (self, kind) {
            (Scalar(TRUE), FALSE) => true,
            (List(element), LIST) => value
                .list()
                .is_some_and(|(length, kind)| length == 0 || kind == element.kind()),
            _ => kind == self.kind(),
        }
    }

    fn copy(&self, input: &mut Reader, output: &mut Writer) -> Option<()> {
        match self {
            Scalar(kind) => output.0.extend(input.value(*kind)?),
            List(element) => {
                let length = input.list()?.0;
                output.list(length, element.kind());
                (0..length).try_for_each(|_| element.copy(input, output))?;
            }
            Struct(fields) => {
                let (mut id, mut last_kept) = (0, 0);
                while let kind @ 1.. = input.field(&mut id)? {
                    let unlisted = Scalar(kind);
                    let listed = fields.iter().find(|(number, _)| *number == id);
                    let expected = listed.map_or(&unlisted, |(_, expected)| expected);
                    if expected.matches(kind, *input) {
                        output.field(&mut last_kept, id, kind);
                        expected.copy(input, output)?;
                    } else {
                        input.value(kind)?;
                    }
                }
                output.end_struct();
            }
        }
        Some(())
    }
}
