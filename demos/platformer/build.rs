//! Embeds the assets again when they change.

fn main() {
    println!("cargo::rerun-if-changed=assets");
}
