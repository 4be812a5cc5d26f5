//! The sizes and the keys of partitions.

use nativesource::predicate::Literal;

use crate::files::{Folder, longs};
use crate::scan::query;

#[test]
fn directories_are_keys_unless_that_would_unpack_small_files() {
    let folder = Folder::new();
    folder.write("k=1/f", vec![("v", longs(0..10))]);
    folder.write("k=__HIVE_DEFAULT_PARTITION__/f", vec![("v", longs(0..20))]);

    let apart = query(&folder).option("partitionBytes", "1").layout();
    assert_eq!(apart.key_columns, ["k"]);
    let attributes = apart
        .partitions
        .into_iter()
        .map(|it| (it.key_values, it.size.rows));
    let expected = [
        (vec![Literal::Integer(1)], Some(10)),
        (vec![Literal::Null], Some(20)),
    ];
    assert_eq!(Vec::from_iter(attributes), expected);

    let packed = query(&folder).layout();
    assert!(packed.key_columns.is_empty());
    let sizes = Vec::from_iter(packed.partitions.iter().map(|it| it.size));
    assert_eq!(sizes, [query(&folder).statistics()]);
}
