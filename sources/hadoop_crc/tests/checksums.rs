//! Files with sound, wrong and foreign checksums.

use std::fs::{self, File};
use std::io::{ErrorKind, Result};
use std::path::Path;

use hadoop_crc::Checksums;

/// Chunks of nine bytes. The CRC-32 of `123456789` is the algorithm's published check value.
const DATA: &[u8] = b"123456789123456789a";
const SUMS: &[u8] = b"crc\0\0\0\0\x09\xcb\xf4\x39\x26\xcb\xf4\x39\x26\xe8\xb7\xbe\x43";

fn open(test: &str, data: &[u8], sums: Option<&[u8]>) -> (File, Result<Option<Checksums>>) {
    let name = format!("hadoop_crc-{}-{test}", std::process::id());
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir(&folder).unwrap();
    let path = folder.join("f");
    fs::write(&path, data).unwrap();
    if let Some(sums) = sums {
        fs::write(folder.join(".f.crc"), sums).unwrap();
    }
    let checksums = Checksums::open(&path, data.len() as u64);
    let file = File::open(&path).unwrap();
    fs::remove_dir_all(folder).unwrap();
    (file, checksums)
}

#[test]
fn a_range_fails_if_it_touches_a_damaged_chunk() {
    for damaged in 0..DATA.len() {
        let mut data = DATA.to_vec();
        data[damaged] ^= 1;
        let (file, checksums) = open("ranges", &data, Some(SUMS));
        let checksums = checksums.unwrap().unwrap();
        for start in 0..data.len() {
            for last in start..data.len() {
                let result = checksums.verify(&file, start as u64, &data[start..=last]);
                let touches = (start / 9..=last / 9).contains(&(damaged / 9));
                assert_eq!(result.is_err(), touches, "{damaged} in {start}..={last}");
            }
        }
    }
}

#[test]
fn a_file_cut_between_chunks_fails() {
    let error = open("cut", &DATA[..18], Some(SUMS)).1.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidData);
    assert!(error.to_string().ends_with("/.f.crc"), "{error}");
}

#[test]
fn only_hadoops_format_counts() {
    for sums in [None, Some(&b""[..]), Some(b"cbf43926  f\n")] {
        assert!(open("formats", DATA, sums).1.unwrap().is_none());
    }
}
