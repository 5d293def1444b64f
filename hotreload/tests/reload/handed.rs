//! The host is handed libraries that were built elsewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::project::Program;
use crate::{BOTH, Fixture, assert_has, until};

/// A host that watches a file of its own.
fn start() -> (Fixture, Program, PathBuf) {
    let fixture = Fixture::new();
    fixture.project.build(BOTH);
    let folder = fixture.project.built("handed libraries");
    _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).unwrap();
    let file = folder.join("game");
    fs::copy(fixture.library(), &file).unwrap();
    let mut host = fixture.start(Some(&file));
    assert_eq!(host.ask("update"), "frame 1");
    (fixture, host, file)
}

fn offer(host: &mut Program, library: &Path) -> String {
    host.ask(&format!("offer {}", library.display()))
}

#[test]
fn damaged_files_are_refused_and_the_watched_file_is_not_locked() {
    let (mut fixture, mut host, file) = start();
    fixture.edit(&[]);
    fixture.project.build(BOTH);
    let (whole, other) = (fs::read(fixture.library()).unwrap(), fixture.project.path("other"));
    let mut refusal = |bytes: &[u8]| {
        fs::write(&other, bytes).unwrap();
        offer(&mut host, &other)
    };

    let lengths = (0..20).map(|step| whole.len() * step / 20).chain([1, 64, 4096, whole.len() - 1]);
    for length in lengths {
        assert_has(refusal(&whole[..length]), &["other cannot be loaded", "cut short"]);
    }
    let mut unfinished = whole.clone();
    unfinished[whole.len() / 20..].fill(0);
    assert_has(refusal(&unfinished), &["cannot be loaded"]);
    assert_has(refusal(&replaced(&whole, b"JOGAK_HOTRELOAD", b"OTHER")), &["export!"]);
    let compiler = format!("{} for ", env!("JOGAK_RUSTC"));
    let foreign = replaced(&whole, compiler.as_bytes(), b"rustc 0");
    assert_has(refusal(&foreign), &["does not fit", "built by rustc 0."]);
    assert_has(offer(&mut host, Path::new("missing")), &["error: missing"]);
    assert_has(offer(&mut host, Path::new(".")), &["not a file"]);

    fs::write(&file, &whole[..whole.len() / 2]).unwrap();
    until(&mut host, "reload", "cannot be loaded");
    assert_eq!([host.ask("version"), host.ask("update")], ["0", "frame 2"]);
    assert_eq!(host.ask(&format!("overwrite {}", fixture.library().display())), "done");
    until(&mut host, "wait", "Ready");
    host.ask("reload");
    assert_eq!([host.ask("version"), host.ask("update")], ["1", "frame 3"]);
    host.finish();
}

/// `bytes` with `new` written over the start of each `old`.
fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    for at in (0..bytes.len()).filter(|&at| bytes[at] == old[0] && bytes[at..].starts_with(old)) {
        copy[at..][..new.len()].copy_from_slice(new);
    }
    copy
}

#[test]
fn a_library_that_disagrees_with_the_host_is_refused() {
    let (fixture, mut host, _) = start();
    let cases = [
        (("fn version", "fn first(&self) {} fn version"), "has `Game::first(&self)` where"),
        (("push: i32", "push: u32"), "`fixture_api::Input` has another structure"),
        (("bits: u32", "bits: u64"), "Opaque>` has another structure"),
        (("bits: u32", "bits: f32"), "in src/lib.rs, the shared type `Opaque` has another"),
        (("mass: u32", "mass: u32, pub more: ()"), "`fixture_api::Body` has another structure"),
        (("#[library]\n    pub static", "#[host] pub static"), "`#[host] static BUILD` where"),
    ];
    for (edit, reason) in cases {
        fixture.edit_api(&[edit]);
        fixture.project.build(&format!("{BOTH} --lib"));
        assert_has(offer(&mut host, &fixture.library()), &["does not fit this host", reason]);
    }
    fixture.edit_api(&[("pub bits: u32", "/// Only a comment.\n pub bits: u32")]);
    fixture.project.build(&format!("{BOTH} --lib"));
    assert_eq!(offer(&mut host, &fixture.library()), "offered");
    fixture.edit_api(&[]);
    fixture.project.build("-p fixture-game");
    assert_has(offer(&mut host, &fixture.library()), &["dyn fixture_api::Game", "features"]);
    assert_eq!(host.ask("update"), "frame 2");
    host.finish();
}

#[test]
fn a_library_may_bring_only_types() {
    let (mut fixture, mut host, _) = start();
    let load = format!("types {}", fixture.library().display());
    assert_has(host.ask(&load), &["has `dyn fixture_api::Game` where"]);
    fixture.edit(&[("export!(State as dyn Game)", "export!()")]);
    fixture.project.build(BOTH);
    assert_has(host.ask(&load), &["Spin { turns: 0"]);
    host.finish();
}

#[test]
fn two_hundred_reloads_cost_bounded_memory_and_leave_no_files() {
    let (_fixture, mut host, file) = start();
    let before = resident(&mut host);
    for frame in 2..202 {
        assert_eq!([offer(&mut host, &file), host.ask("reload")], ["offered", ""]);
        assert_eq!(host.ask("update"), format!("frame {frame}"));
    }
    let after = resident(&mut host);
    let [private, mapped] = [0, 1].map(|kind| after[kind].saturating_sub(before[kind]) / 200);
    let size = fs::metadata(&file).unwrap().len() >> 10;
    println!("each reload of {size} KiB keeps {private} KiB private and {mapped} KiB mapped");
    assert!(private < 1024 && mapped < size);
    host.finish();
    // Windows does not delete a loaded library.
    assert!(cfg!(windows) || fs::read_dir(file.parent().unwrap()).unwrap().count() == 1);
}

/// The host's private and file-backed memory in KiB, where the system tells.
fn resident(host: &mut Program) -> [u64; 2] {
    let pages: Vec<u64> = host.ask("memory").split(' ').flat_map(str::parse).collect();
    if let [_, all, mapped, ..] = pages[..] { [(all - mapped) * 4, mapped * 4] } else { [0, 0] }
}
