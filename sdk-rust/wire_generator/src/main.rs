//! Writes `sdk-rust/src/wire/generated` from `proto/`. Its test fails when the two differ.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use prost_build::{Config, Module};

fn main() -> Result<()> {
    for (path, code) in generate()? {
        fs::write(path, code)?;
    }
    Ok(())
}

/// Each file of Rust, with its text.
fn generate() -> Result<Vec<(PathBuf, String)>> {
    let sdk = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let names = ["nativesource_extensions.proto", "nativesource_files.proto"];
    let protos = protox::compile(names, [sdk.join("../proto")])?;
    let packages = protos.file.into_iter();
    let requests =
        packages.map(|proto| (Module::from_protobuf_package_name(proto.package()), proto));
    let modules = Config::new()
        // Sorted maps give equal messages equal bytes.
        .btree_map(["."])
        .disable_comments(["."])
        .generate(requests.collect())?;
    let directory = sdk.join("src/wire/generated");
    let files = modules.into_iter();
    Ok(files
        .map(|(module, code)| (directory.join(module.to_file_name_or("_")), code))
        .collect())
}

#[test]
fn the_sdk_has_the_messages_of_the_proto_files() {
    let files = generate().unwrap();
    assert_eq!(files.len(), 3);
    for (path, code) in files {
        assert!(
            fs::read_to_string(&path).unwrap() == code,
            "{} is out of date: run `cargo run -p wire_generator`",
            path.display()
        );
    }
}
