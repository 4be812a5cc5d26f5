//! Loading a driver by the name of its manifest.

use std::env;
use std::path::PathBuf;

use adbc_core::options::AdbcVersion;
use adbc_driver_manager::ManagedDriver;
use nativesource::{Context, Result};

/// The driver manager would go on to load any library of that name, so it gets a manifest's path.
pub fn load(name: &str) -> Result<ManagedDriver> {
    let directories = directories();
    let mut manifests = directories.iter().map(|it| it.join(format!("{name}.toml")));
    let manifest = manifests.find(|it| it.is_file()).with_context(|| {
        format!(
            "the ADBC driver '{name}' is not installed: there is no {name}.toml in {directories:?}"
        )
    })?;
    let manifest = std::path::absolute(manifest)?;
    let load = |version| ManagedDriver::load_from_name(&manifest, None, version, 0, None);
    // Only the later version can cancel a statement, and an older driver refuses it.
    load(AdbcVersion::V110)
        .or_else(|_| load(AdbcVersion::V100))
        .with_context(|| format!("cannot load the driver of {}", manifest.display()))
}

/// Where ADBC's specification has manifests, in its order.
fn directories() -> Vec<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let home = |path| env::home_dir().map(|home| home.join(path));
    let (user, system) = if cfg!(target_os = "macos") {
        (
            home("Library/Application Support/ADBC/Drivers"),
            "/Library/Application Support/ADBC/Drivers",
        )
    } else {
        let chosen = variable("XDG_CONFIG_HOME").map(|it| PathBuf::from(it).join("adbc/drivers"));
        (chosen.or(home(".config/adbc/drivers")), "/etc/adbc/drivers")
    };
    let conda = variable("CONDA_PREFIX").map(|it| PathBuf::from(it).join("etc/adbc/drivers"));
    env::split_paths(&variable("ADBC_DRIVER_PATH").unwrap_or_default())
        .filter(|path| !path.as_os_str().is_empty())
        .chain([conda, user, Some(system.into())].into_iter().flatten())
        .collect()
}
