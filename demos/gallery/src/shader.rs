//! Compiles GLSL. Every stage gets the same prelude, so stages always agree with each other and
//! with what is bound.

use std::collections::HashSet;
use std::fmt::Write;

use glslang::error::GlslangError;
use glslang::{Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage};
use jogak_render_vk::Shader;
use jogak_shell::anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use crate::description::{Description, Mistake};
use crate::folder::Files;
use crate::{Parameter, Value};

const PRELUDE: &str = include_str!("prelude.glsl");
/// How numbers, and switches, are declared. Both blocks are the same memory. Lavapipe leaks a shader
/// that branches on a uniform, and reads zeros from a storage buffer for `fwidth`'s extra pixels.
const BLOCKS: [&str; 2] =
    ["layout(binding = 1) uniform Numbers {", "layout(binding = 5) readonly buffer Switches {"];
const FIRST_TEXTURE: usize = 6;
const MAX_PARAMETERS: usize = 256;
const MAX_TEXTURES: usize = 12;
const MAX_INCLUDES: usize = 64;

/// The files of a shader's stages.
#[derive(Deserialize)]
pub(crate) struct ShaderFiles {
    vertex: String,
    /// The control and the evaluation stage.
    tessellation: Option<[String; 2]>,
    /// Absent in a shader that draws depth alone.
    fragment: Option<String>,
    /// Lays its colour over what is there, by its alpha, and ignores depth.
    #[serde(default)]
    overlay: bool,
}

#[derive(Clone)]
pub(crate) struct Program {
    pub(crate) vertex: Shader,
    pub(crate) tessellation: Option<[Shader; 2]>,
    pub(crate) fragment: Shader,
    pub(crate) has_color: bool,
    pub(crate) overlay: bool,
}

impl ShaderFiles {
    pub(crate) fn compile(&self, declarations: &str, files: &mut Files) -> Result<Program> {
        let mut stage = |stage, define: &str, file: Option<&String>| {
            let mut text = format!("#version 450\n#define {define}\n{PRELUDE}{declarations}");
            match file {
                Some(file) => append(&mut text, file, files, &mut HashSet::new())?,
                None => text += "void main() {}\n",
            }
            compile(stage, text, file.map_or("", String::as_str))
        };
        let has_color = self.fragment.is_some();
        let fragment = if has_color { "FRAGMENT" } else { "DEPTH" };
        Ok(Program {
            vertex: stage(ShaderStage::Vertex, "VERTEX", Some(&self.vertex))?,
            tessellation: match &self.tessellation {
                Some([control, evaluation]) => Some([
                    stage(ShaderStage::TesselationControl, "CONTROL", Some(control))?,
                    stage(ShaderStage::TesselationEvaluation, "EVALUATION", Some(evaluation))?,
                ]),
                None => None,
            },
            fragment: stage(ShaderStage::Fragment, fragment, self.fragment.as_ref())?,
            has_color,
            overlay: self.overlay,
        })
    }
}

/// The GLSL that declares a scene's parameters and textures.
pub(crate) fn declarations(scene: &Description) -> Result<String> {
    let mut text = String::new();
    let mut taken = HashSet::new();
    let mut declare = |name: &str, before: String, after: &str| {
        let starts_well = name.starts_with(|letter: char| letter.is_ascii_alphabetic());
        let glsl = format!("{before} {name};{after}\n");
        // The compiler knows best which words GLSL and the prelude have taken.
        let alone = format!("#version 450\n{PRELUDE}{glsl}void main() {{}}\n");
        let plain = starts_well && name.chars().all(is_in_word) && taken.insert(name.to_owned());
        if !plain || compile(ShaderStage::Vertex, alone, "").is_err() {
            return Err(Mistake::about(name, format!("`{name}` is taken, or not a name in GLSL")));
        }
        Ok(glsl)
    };
    let mut members = [String::new(), String::new()];
    for (index, Parameter { name, value, .. }) in scene.parameters.iter().enumerate() {
        if index == MAX_PARAMETERS {
            return Err(Mistake::about(name, format!("more than {MAX_PARAMETERS} parameters")));
        }
        let block = usize::from(matches!(value, Value::Switch(_)));
        let member = format!("layout(offset = {}) {}", index * 16, value.glsl_type());
        declare(name, format!("{} {member}", BLOCKS[block]), "};")?;
        write!(members[block], "{member} {name};")?;
    }
    for (block, members) in BLOCKS.iter().zip(members).filter(|it| !it.1.is_empty()) {
        writeln!(text, "{block} {members} }};")?;
    }
    for (index, name) in scene.textures.keys().enumerate() {
        if index == MAX_TEXTURES {
            return Err(Mistake::about(name, format!("more than {MAX_TEXTURES} textures")));
        }
        let binding = FIRST_TEXTURE + index;
        text += &declare(name, format!("layout(binding = {binding}) uniform texture2D"), "")?;
    }
    Ok(text)
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Appends a file with its includes, each once, and `#line` marks for the compiler's messages.
fn append(
    out: &mut String,
    file: &str,
    files: &mut Files,
    seen: &mut HashSet<String>,
) -> Result<()> {
    if !seen.insert(file.into()) {
        return Ok(());
    }
    ensure!(seen.len() <= MAX_INCLUDES, "{file}: more than {MAX_INCLUDES} files are included");
    let text = String::from_utf8(files.read(file)?).ok();
    let text = text.filter(|text| !text.contains('\0') && !file.contains(['"', '\n']));
    let text = text.with_context(|| format!("{file}:1: this is not UTF-8 text"))?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    writeln!(out, "#line 1 \"{file}\"")?;
    for (number, line) in (1..).zip(without_comments(&text).lines()) {
        let code = line.trim();
        let reserved = |word: &&str| ["uniform", "buffer", "location"].contains(word);
        if let Some(word) = code.split(|letter| !is_in_word(letter)).find(reserved) {
            bail!(
                "{file}:{number}: `{word}`: declare parameters and textures in the scene instead"
            );
        }
        match code.strip_prefix("#include") {
            Some(name) => {
                append(out, name.trim().trim_matches('"'), files, seen).map_err(
                    |error| match error.downcast_ref::<Mistake>() {
                        Some(mistake) => anyhow!("{file}:{number}: {mistake}"),
                        None => error,
                    },
                )?;
                writeln!(out, "#line {} \"{file}\"", number + 1)?;
            }
            None => writeln!(out, "{line}")?,
        }
    }
    Ok(())
}

/// Keeps each line's number. A comment that never ends is left for the compiler to report.
fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(slash) = text.find('/') {
        let (before, rest) = text.split_at(slash);
        code += before;
        let length = match rest.as_bytes() {
            [_, b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [_, b'*', ..] if let Some(inside) = rest[2..].find("*/") => inside + 4,
            [_, b'*', ..] => return code + rest,
            _ => {
                code.push('/');
                text = &rest[1..];
                continue;
            }
        };
        code.push(' ');
        code.extend(rest[..length].matches('\n'));
        text = &rest[length..];
    }
    code + text
}

fn compile(stage: ShaderStage, text: String, file: &str) -> Result<Shader> {
    let compiler = Compiler::acquire().context("glslang did not start")?;
    let (source, options) = (ShaderSource::from(text), CompilerOptions::default());
    let words = ShaderInput::new(&source, stage, &options, None::<&[(&str, Option<&str>)]>, None)
        .and_then(|input| compiler.create_shader(input)?.compile())
        .map_err(|error| match error {
            // The first message is the mistake, and the rest follow from it.
            GlslangError::ParseError(log) | GlslangError::PreprocessError(log) => {
                let first = log.log.lines().find_map(|line| line.strip_prefix("ERROR: "));
                anyhow!("{}", first.unwrap_or(&log.log).trim())
            }
            GlslangError::LinkError(log) => anyhow!("{file}:1: {}", log.log.trim()),
            other => anyhow!("{file}:1: {other}"),
        })?;
    // SAFETY: glslang makes valid modules. Only the prelude and `declarations` declare resources and
    // varyings, as `Picture` binds them, and the prelude's `corner` clamps its index. Beyond that, a
    // scene's shaders are trusted like any program that its user runs.
    Ok(unsafe { Shader::from_spirv(bytemuck::cast_slice(&words)) }?)
}
