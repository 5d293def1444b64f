//! Saves a level with one file write for each field, and again through a buffer. Three
//! functions are kept from being inlined, so that they show without `--all-functions`.
//! `docs/profiler.md` reads the profile that this gives:
//!
//! `jogak-profile run --release -p jogak-profiler --example save_level`

use std::fs::{self, File};
use std::io::{BufWriter, Result, Write};
use std::path::Path;
use std::time::Instant;

struct Actor {
    id: u64,
    name: String,
    transform: [f32; 10],
}

#[inline(never)]
fn write_field(out: &mut impl Write, bytes: &[u8]) -> Result<()> {
    out.write_all(bytes)
}

fn write_actor(out: &mut impl Write, actor: &Actor) -> Result<()> {
    write_field(out, &actor.id.to_le_bytes())?;
    write_field(out, &(actor.name.len() as u32).to_le_bytes())?;
    write_field(out, actor.name.as_bytes())?;
    for number in actor.transform {
        write_field(out, &number.to_le_bytes())?;
    }
    Ok(())
}

fn write_level(mut out: impl Write, level: &[Actor]) -> Result<()> {
    for actor in level {
        write_actor(&mut out, actor)?;
    }
    out.flush()
}

#[inline(never)]
fn save_unbuffered(path: &Path, level: &[Actor]) -> Result<()> {
    write_level(File::create_new(path)?, level)
}

#[inline(never)]
fn save_buffered(path: &Path, level: &[Actor]) -> Result<()> {
    write_level(BufWriter::new(File::create_new(path)?), level)
}

fn main() -> Result<()> {
    let mut level = Vec::new();
    for id in 0..20_000 {
        level.push(Actor { id, name: format!("crate {id}"), transform: [id as f32; 10] });
    }
    let path = std::env::temp_dir().join(format!("jogak-level-{}", std::process::id()));
    let mut results = Vec::new();
    for save in [save_unbuffered, save_buffered] {
        let start = Instant::now();
        save(&path, &level)?;
        results.push((start.elapsed(), fs::read(&path)?));
        fs::remove_file(&path)?;
    }
    assert!(results[0].1 == results[1].1, "both ways write the same file");
    let (slow, fast) = (results[0].0, results[1].0);
    println!("unbuffered {slow:.1?}, buffered {fast:.1?}: {:.0}×", slow.div_duration_f64(fast));
    Ok(())
}
