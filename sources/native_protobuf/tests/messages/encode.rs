//! Writing messages, and the descriptors that declare them.

pub const INT64: u64 = 3;
pub const STRING: u64 = 9;
pub const OPTIONAL: u64 = 1;
pub const REQUIRED: u64 = 2;
pub const REPEATED: u64 = 3;

pub fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

pub fn number(field: u64, value: u64) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

pub fn bytes(field: u64, value: impl AsRef<[u8]>) -> Vec<u8> {
    [varint(field << 3 | 2), delimited([value])].concat()
}

pub fn delimited(records: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    let framed = |record: &[u8]| [&varint(record.len() as u64), record].concat();
    let records = records.into_iter();
    records.flat_map(|record| framed(record.as_ref())).collect()
}

pub fn scalar_field(label: u64, type_code: u64, name: &str, tag: u64) -> Vec<u8> {
    [
        bytes(1, name),
        number(3, tag),
        number(4, label),
        number(5, type_code),
    ]
    .concat()
}

pub fn message_field(label: u64, type_name: &str, name: &str, tag: u64) -> Vec<u8> {
    [scalar_field(label, 11, name, tag), bytes(6, type_name)].concat()
}

pub fn message(name: &str, fields: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let fields = fields.into_iter().flat_map(|field| bytes(2, field));
    bytes(
        4,
        bytes(1, name).into_iter().chain(fields).collect::<Vec<_>>(),
    )
}

/// A `FileDescriptorSet` of one file, which has the name of its package.
pub fn file_set(package: &str, syntax: &str, content: &[Vec<u8>]) -> Vec<u8> {
    let name = format!("{package}.proto");
    bytes(
        1,
        [
            bytes(1, name),
            bytes(2, package),
            bytes(12, syntax),
            content.concat(),
        ]
        .concat(),
    )
}

pub fn enum_field(label: u64, type_name: &str, name: &str, tag: u64) -> Vec<u8> {
    [scalar_field(label, 14, name, tag), bytes(6, type_name)].concat()
}

pub fn enumeration(name: &str, values: &[(&str, u64)]) -> Vec<u8> {
    let value = |&(name, tag): &(&str, u64)| bytes(2, [bytes(1, name), number(2, tag)].concat());
    let values = values.iter().flat_map(value);
    bytes(5, Vec::from_iter(bytes(1, name).into_iter().chain(values)))
}
