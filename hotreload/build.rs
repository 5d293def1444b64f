//! Notes how this build was made, so that a host can make its library the same way.

use std::env;
use std::error::Error;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let version = Command::new(env::var("RUSTC")?).arg("--version").output()?.stdout;
    println!("cargo::rustc-env=JOGAK_RUSTC={}", String::from_utf8(version)?.trim());
    println!("cargo::rustc-env=JOGAK_TARGET={}", env::var("TARGET")?);
    // Cargo separates the flags with a control character, which is safe in a line.
    println!("cargo::rustc-env=JOGAK_RUSTFLAGS={}", env::var("CARGO_ENCODED_RUSTFLAGS")?);
    Ok(())
}
