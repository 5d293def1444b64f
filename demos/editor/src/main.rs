//! A level editor. `program.rs` has its command line, and `app.rs` its window. A game in another
//! workspace has a copy of this file, so that the editor builds and reloads that one's packages.
#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    editor::run(env!("CARGO_PKG_NAME"), |package| editor::cargo!(package))
}
