//! Lists the clips of a glTF file with their compressed sizes, and cooks them if asked.
//!
//! `cargo run -p jogak-anim --features gltf,rkyv --example clips -- FILE.glb [OUT.cooked]`

use std::error::Error;
use std::io::Write;

use jogak_anim::{Clip, Cooked, Rig};

fn main() {
    if let Err(error) = run() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let path = arguments.next().ok_or("usage: clips FILE.glb [OUT.cooked]")?;
    let Rig { skeleton, clips, .. } = Rig::open(&path)?;
    let mut out = std::io::stdout().lock();
    for clip in &clips {
        writeln!(
            out,
            "{:<36} {:>6.2} s {:>9} bytes",
            clip.name(),
            clip.duration(),
            clip.memory_used()
        )?;
    }
    let total: usize = clips.iter().map(Clip::memory_used).sum();
    writeln!(out, "{} joints, {} clips, {total} bytes", skeleton.joints().len(), clips.len())?;

    if let Some(path) = arguments.next() {
        let bytes = Cooked { skeleton, clips }.to_bytes()?;
        // A slip of the shell's `*` must not cook over a model.
        std::fs::File::create_new(&path)
            .and_then(|mut file| file.write_all(&bytes))
            .map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(())
}
