//! Turns an Unreal Animation Blueprint's state machine into JSON.
//!
//! `cargo run -p jogak-anim --features unreal --example unreal -- FILE.t3d [MACHINE] > out.json`

use std::error::Error;
use std::ffi::OsStr;
use std::io::Write;
use std::process::exit;

use jogak_anim::unreal;

fn main() {
    let mut arguments = std::env::args_os().skip(1);
    let (Some(path), name, None) = (arguments.next(), arguments.next(), arguments.next()) else {
        eprintln!("usage: unreal FILE.t3d [MACHINE]");
        exit(2);
    };
    if let Err(error) = convert(&path, name.as_deref()) {
        eprintln!("{error}");
        exit(1);
    }
}

fn convert(path: &OsStr, name: Option<&OsStr>) -> Result<(), Box<dyn Error>> {
    let machines = unreal::open(path)?;
    let wanted = |found: &&unreal::Imported| name.is_none_or(|name| *name == *found.name);
    let [imported] = machines.iter().filter(wanted).collect::<Vec<_>>()[..] else {
        let names: Vec<_> = machines.iter().map(|found| &found.name).collect();
        return Err(format!("name exactly one of its state machines: {names:?}").into());
    };
    for note in &imported.notes {
        eprintln!("note: {note}");
    }
    Ok(std::io::stdout().write_all(imported.machine.to_json()?.as_bytes())?)
}
