//! Finishes a linked program or library.
//!
//! The hooks of unwanted functions are overwritten with no-ops, so that a filter costs nothing at
//! run time and the standard library's generic code does not drown the rest. The wanted functions
//! are listed in a table, whose name is stamped into the file: names stay right when a library is
//! copied, rebuilt or deleted while the program runs.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use object::{File, Object, ObjectSection, ObjectSymbol, Symbol, SymbolKind};

use crate::filter::Filter;

const CALL: u8 = 0xe8;
/// As long as a call.
const NO_OP: [u8; 5] = [0x0f, 0x1f, 0x44, 0x00, 0x00];

pub(crate) fn stamp(path: &Path, filter: &Filter, tables: &Path) -> Result<()> {
    let original = fs::read(path)?;
    let file = File::parse(&*original)?;
    let find = |name| file.symbols().find(|symbol| symbol.name() == Ok(name));
    let hooks = ["__tsan_func_entry", "__tsan_func_exit", "__sanitizer_cov_trace_pc"];
    let ([Some(entry), Some(exit), Some(coverage)], Some(module)) =
        (hooks.map(|name| find(name).map(|symbol| symbol.address())), find("__jogak_module"))
    else {
        // A library with no function of its own, or a file that the linker was told to strip.
        return Ok(());
    };
    let lines = addr2line::Loader::new(path).map_err(|error| anyhow!("{error}"))?;
    let root = std::env::current_dir()?;

    let code = file.symbols().filter(|it| it.kind() == SymbolKind::Text && it.size() > 0);
    let functions: BTreeMap<_, _> = code.map(|symbol| (symbol.address(), symbol)).collect();
    let (mut patched, mut table) = (original.clone(), String::new());
    for (&address, symbol) in &functions {
        let Some(range) = file_range(&file, symbol, symbol.size()) else { continue };
        let hooks = [entry, exit, coverage];
        let calls: Vec<_> = calls(&original[range.clone()], address, &hooks).collect();
        if calls.is_empty() {
            continue;
        }
        let name = format!("{:#}", rustc_demangle::demangle(symbol.name()?));
        let place = filter.accepts(&name).then(|| lines.find_location(address).ok().flatten());
        let place = place.map(|place| place.map_or((None, None), |it| (it.file, it.line)));
        // Macros of the standard library define functions under the name of the crate that uses them.
        let place = place.filter(|(file, _)| !file.is_some_and(|file| file.starts_with("/rustc/")));
        for (offset, hook) in calls {
            match place {
                Some((source, line)) if hook == entry => {
                    let source = Path::new(source.unwrap_or_default());
                    let source = source.strip_prefix(&root).unwrap_or(source).to_string_lossy();
                    let returns_to = (address + (offset + NO_OP.len()) as u64).wrapping_sub(entry);
                    let (line, source) = (line.unwrap_or(0), source.replace(['\t', '\n'], " "));
                    writeln!(table, "{returns_to}\t{line}\t{source}\t{name}")?;
                }
                Some(_) if hook == exit => {}
                _ => patched[range.start + offset..][..NO_OP.len()].copy_from_slice(&NO_OP),
            }
        }
    }

    // 0 means not stamped.
    let stamp = crate::hash(&table).max(1);
    let place = file_range(&file, &module, 8).context("the shim's data is not in the file")?;
    patched[place].copy_from_slice(&stamp.to_le_bytes());
    fs::create_dir_all(tables)?;
    let mut draft = tempfile::NamedTempFile::new_in(tables)?;
    draft.write_all(table.as_bytes())?;
    draft.persist(tables.join(format!("{stamp:016x}")))?;
    Ok(fs::write(path, patched)?)
}

fn file_range(file: &File<'_>, symbol: &Symbol<'_, '_>, len: u64) -> Option<Range<usize>> {
    let section = file.section_by_index(symbol.section_index()?).ok()?;
    let ((start, size), offset) =
        (section.file_range()?, symbol.address().checked_sub(section.address())?);
    (offset + len <= size).then(|| (start + offset) as usize..(start + offset + len) as usize)
}

/// The offset and target of each call to one of `hooks`. There is no need to decode instructions:
/// other bytes would have to match the opcode and all 32 bits of the distance.
fn calls(code: &[u8], address: u64, hooks: &[u64]) -> impl Iterator<Item = (usize, u64)> {
    code.array_windows().enumerate().filter_map(move |(offset, &[opcode, a, b, c, d])| {
        let next = address + (offset + NO_OP.len()) as u64;
        let target = next.wrapping_add_signed(i32::from_le_bytes([a, b, c, d]).into());
        (opcode == CALL && hooks.contains(&target)).then_some((offset, target))
    })
}
