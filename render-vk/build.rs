//! Compiles every entry point in `shaders/*.wgsl` to SPIR-V, and writes a module that names them:
//! `fn blur` in `ao.wgsl` becomes `shaders::ao::BLUR`.
//!
//! A line `#import NAME` brings in `shaders/lib/NAME.wgsl`, once.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut files: Vec<PathBuf> = fs::read_dir("shaders")?.flatten().map(|f| f.path()).collect();
    files.retain(|file| file.is_file());
    files.sort();

    let mut index = String::new();
    for file in files {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        writeln!(index, "pub(crate) mod {name} {{ use crate::Shader;")?;
        for (entry, words) in compile(&file)? {
            let binary = out.join(format!("{name}.{entry}.spv"));
            fs::write(&binary, words.iter().flat_map(|w| w.to_le_bytes()).collect::<Vec<u8>>())?;
            let constant = entry.to_uppercase();
            let value = format!("Shader::built_in(include_bytes!({binary:?}))");
            writeln!(index, "    pub(crate) static {constant}: Shader = {value};")?;
        }
        writeln!(index, "}}")?;
    }
    Ok(fs::write(out.join("shaders.rs"), index)?)
}

fn expand(file: &Path, imported: &mut Vec<String>, source: &mut String) -> Result<()> {
    for line in fs::read_to_string(file)?.lines() {
        match line.strip_prefix("#import ") {
            None => writeln!(source, "{line}")?,
            Some(name) if imported.iter().any(|seen| seen == name) => {}
            Some(name) => {
                imported.push(name.into());
                expand(format!("shaders/lib/{name}.wgsl").as_ref(), imported, source)?;
            }
        }
    }
    Ok(())
}

fn compile(file: &Path) -> Result<Vec<(String, Vec<u32>)>> {
    let mut source = String::new();
    expand(file, &mut Vec::new(), &mut source)?;
    let report = |diagnostic: String| {
        eprintln!("{diagnostic}");
        format!("{} does not compile", file.display())
    };
    let module =
        naga::front::wgsl::parse_str(&source).map_err(|e| report(e.emit_to_string(&source)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&module)
        .map_err(|e| report(e.emit_to_string(&source)))?;
    // These shaders are ours and keep within their buffers, so they go without naga's guards.
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        force_loop_bounding: false,
        emit_int_div_checks: false,
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    let mut binaries = Vec::new();
    for entry in &module.entry_points {
        let which =
            spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
        let words = spv::write_vec(&module, &info, &options, Some(&which))?;
        binaries.push((entry.name.clone(), patch(&words)));
    }
    Ok(binaries)
}

/// Makes two changes that WGSL has no words for.
///
/// Storage images lose their format, so that one shader can write to any of the caller's images. And
/// arrays in workgroup memory lose the stride that naga gives them, which Vulkan forbids there.
fn patch(words: &[u32]) -> Vec<u32> {
    const OP_TYPE_IMAGE: u32 = 25;
    const OP_TYPE_POINTER: u32 = 4 << 16 | 32;
    const OP_DECORATE: u32 = 4 << 16 | 71;
    const STORAGE: u32 = 2;
    const WORKGROUP: u32 = 4;
    const ARRAY_STRIDE: u32 = 6;
    const CAN_WRITE_WITHOUT_FORMAT: [u32; 2] = [2 << 16 | 17, 56];

    let (header, mut rest) = words.split_at(5);
    let next = || rest.split_off(..(*rest.first()? >> 16) as usize).map(<[u32]>::to_vec);
    let mut instructions: Vec<Vec<u32>> = std::iter::from_fn(next).collect();
    let (mut shared_types, mut writes_images) = (Vec::new(), false);
    for instruction in &mut instructions {
        match instruction[..] {
            [op, _, _, _, _, _, _, STORAGE, ref mut format] if op & 0xffff == OP_TYPE_IMAGE => {
                (*format, writes_images) = (0, true)
            }
            [OP_TYPE_POINTER, _, WORKGROUP, pointee] => shared_types.push(pointee),
            _ => {}
        }
    }
    instructions.retain(|words| !matches!(words[..], [OP_DECORATE, target, ARRAY_STRIDE, _] if shared_types.contains(&target)));
    [header, if writes_images { &CAN_WRITE_WITHOUT_FORMAT } else { &[] }, &instructions.concat()]
        .concat()
}
