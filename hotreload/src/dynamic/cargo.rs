//! Running cargo as it was run for the host. A shared crate that is built in any other way has
//! other `TypeId`s.

use std::env::consts::DLL_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value as Json;

use crate::Error;

/// The [`Cargo`] that builds the named package of this workspace with the profile, target, flags
/// and features of the crate that this is written in, which should be the host's. The package's
/// folder will do for its name.
#[macro_export]
macro_rules! cargo {
    ($package:expr) => {
        $crate::Cargo::__new(
            $package,
            ::core::env!("CARGO_PKG_NAME"),
            ::core::env!("CARGO_MANIFEST_DIR"),
            &$crate::__private::features!(),
        )
    };
}

/// How to build a library for this host. [`cargo!`](crate::cargo) makes one.
#[derive(Clone, Debug)]
pub struct Cargo {
    pub(super) package: String,
    pub(super) host: &'static str,
    host_folder: &'static Path,
    features: Vec<String>,
    arguments: Vec<OsString>,
}

impl Cargo {
    #[doc(hidden)]
    pub fn __new(
        package: impl Into<String>,
        host: &'static str,
        host_folder: &'static str,
        features: &[&str],
    ) -> Self {
        let features = features.iter().map(|feature| format!("{host}/{feature}")).collect();
        let (package, host_folder) = (package.into(), Path::new(host_folder));
        Self { package, host, host_folder, features, arguments: Vec::new() }
    }

    /// Adds arguments to `cargo build`: those of the host's own build that cannot be told from
    /// inside it, such as `--config`, or `--features` of another package.
    #[must_use]
    pub fn args(mut self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Follows a host that has default features and was built without them. The flag for that
    /// applies to the library too, whose defaults are then asked for by name.
    pub(super) fn match_defaults(&mut self, has_defaults: impl Fn(&str) -> bool) {
        if has_defaults(self.host) && !self.features.contains(&format!("{}/default", self.host)) {
            self.arguments.push("--no-default-features".into());
            let defaults = has_defaults(&self.package).then(|| format!("{}/default", self.package));
            self.features.extend(defaults);
        }
    }

    /// The packages of the workspace.
    pub(super) fn packages(&self) -> Result<Vec<Json>, Error> {
        let output = run(self.command().args(["metadata", "--no-deps", "--format-version=1"]))?;
        let metadata: Json = serde_json::from_str(&output).unwrap_or_default();
        Ok(metadata["packages"].as_array().cloned().unwrap_or_default())
    }

    /// Builds the library, whose manifest is at `manifest`, and returns its file.
    pub(super) fn build(&self, manifest: &Path) -> Result<PathBuf, Error> {
        let mut command = self.command();
        // Naming the host unifies features as in its own build; `--lib` leaves its program alone.
        command.args(["build", "--quiet", "--lib", "-p", self.host, "-p", &self.package]);
        command.args(["--color=never", "--message-format=json-render-diagnostics"]);
        command.args(self.features.iter().map(|feature| format!("--features={feature}")));
        let layout = Layout::new(Path::new(env!("OUT_DIR")), env!("JOGAK_TARGET"));
        if let Some(Layout { target_folder, target, profile }) = layout {
            command.arg("--target-dir").arg(target_folder).args(["--profile", profile]);
            command.args(target.map(|target| format!("--target={target}")));
        }
        let output = run(command.args(&self.arguments))?;

        let artifacts = output.lines().rev().filter_map(|it| serde_json::from_str::<Json>(it).ok());
        let mut ours = artifacts.filter(|it| path(&it["manifest_path"]) == Some(manifest));
        let library = ours.find_map(|artifact| {
            let mut files = artifact["filenames"].as_array()?.iter().filter_map(Json::as_str);
            files.find(|file| file.ends_with(DLL_SUFFIX)).map(PathBuf::from)
        });
        let advice = r#"needs `crate-type = ["cdylib", "rlib"]` under `[lib]`"#;
        library.ok_or_else(|| Error::Build(format!("{} {advice}", manifest.display())))
    }

    fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command.current_dir(self.host_folder).stdin(Stdio::null());
        command.env("CARGO_ENCODED_RUSTFLAGS", env!("JOGAK_RUSTFLAGS"));
        command.envs(option_env!("RUSTUP_TOOLCHAIN").map(|it| ("RUSTUP_TOOLCHAIN", it)));
        // `cargo run` sets these, and a build script that reads one would be run again.
        for (name, _) in std::env::vars_os() {
            let prefixes = ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"];
            if prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command
    }
}

pub(super) fn path(json: &Json) -> Option<&Path> {
    json.as_str().map(Path::new)
}

fn run(command: &mut Command) -> Result<String, Error> {
    let output = command.output().map_err(super::io(Path::new(env!("CARGO"))))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(Error::Build(text(&output.stderr))),
    }
}

/// The folder that holds the output of every build script, given that of one.
pub(super) fn build_folder(out_folder: &Path) -> Option<&Path> {
    out_folder.ancestors().find(|folder| folder.ends_with("build"))
}

/// Where the host was built, which tells how.
#[derive(Debug, PartialEq)]
struct Layout<'a> {
    target_folder: &'a Path,
    target: Option<&'a str>,
    profile: &'a str,
}

impl<'a> Layout<'a> {
    /// Reads `TARGET_FOLDER/[TARGET/]PROFILE/build/..`.
    fn new(out_folder: &'a Path, target: &'a str) -> Option<Self> {
        let profile = build_folder(out_folder)?.parent()?;
        let above = profile.parent()?;
        let target = above.ends_with(target).then_some(target);
        let target_folder = if target.is_some() { above.parent()? } else { above };
        let profile = profile.file_name()?.to_str()?;
        Some(Self {
            target_folder,
            target,
            profile: if profile == "debug" { "dev" } else { profile },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_output_folder_tells_profile_and_target() {
        let read = |folder| Layout::new(Path::new(folder), "arm-os").unwrap();
        let target_folder = Path::new("/build/out");
        assert_eq!(
            read("/build/out/debug/build/crate-12/out"),
            Layout { target_folder, target: None, profile: "dev" }
        );
        assert_eq!(
            read("/build/out/arm-os/fast/build/crate-12/out"),
            Layout { target_folder, target: Some("arm-os"), profile: "fast" }
        );
    }
}
