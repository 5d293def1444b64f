//! Unreal's T3D text: nested `Begin` and `End` blocks of properties.

mod entries;
mod value;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use entries::Entries;
pub use value::Value;
use value::{fault, split};

/// The most bytes in a file.
pub const MAX_BYTES: usize = 512 << 20;
/// The most blocks in a file.
pub const MAX_BLOCKS: usize = 1 << 23;
/// How deep blocks may nest.
pub const MAX_DEPTH: usize = 64;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be opened.
    #[error("cannot read {}: {cause}", path.display())]
    Io {
        /// The file that failed.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file is over [`MAX_BYTES`].
    #[error("the text is over the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    /// The bytes are not text in an encoding that Unreal writes.
    #[error("the text is neither UTF-8 nor UTF-16 with a byte order mark")]
    Encoding,
    /// A line does not fit the format.
    #[error("line {line}: {problem}")]
    Syntax {
        /// Counted from 1.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
}

/// What lies between a `Begin` and its `End`. Keys are matched in any case, as Unreal does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// The word after `Begin`, such as `Object`, `Actor` or `Map`.
    pub kind: String,
    /// The line of the first `Begin`, counted from 1.
    pub line: usize,
    /// The blocks inside, in order.
    pub children: Vec<Block>,
    attributes: Entries,
    properties: Entries,
}

/// Reads a file. See [`parse`].
pub fn open(path: impl AsRef<Path>) -> Result<Block, Error> {
    let (path, mut bytes) = (path.as_ref(), Vec::new());
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Io { path: path.into(), cause })?;
    parse(&bytes)
}

/// Reads T3D text into a block without a kind, whose children are the outermost blocks.
pub fn parse(bytes: &[u8]) -> Result<Block, Error> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed || text.contains('\0') {
        return Err(Error::Encoding);
    }
    let (mut block, mut outer, mut blocks) = (Block::default(), Vec::<Block>::new(), 0);
    for (line, text) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let fail = |problem: String| Err(Error::Syntax { line, problem });
        let text = text.trim();
        let (keyword, rest) = first_word(text);
        if let Some(problem) = fault(text) {
            return fail(problem.into());
        } else if keyword.eq_ignore_ascii_case("Begin") {
            let (kind, attributes) = first_word(rest);
            if outer.len() == MAX_DEPTH {
                return fail(format!("blocks are nested more than {MAX_DEPTH} deep"));
            }
            blocks += 1;
            if blocks > MAX_BLOCKS {
                return fail(format!("there are more than {MAX_BLOCKS} blocks"));
            }
            let mut inner = Block { kind: kind.into(), line, ..Block::default() };
            split(attributes, b" \t").for_each(|attribute| inner.attributes.push(attribute));
            outer.push(std::mem::replace(&mut block, inner));
        } else if keyword.eq_ignore_ascii_case("End") {
            let Some(parent) = outer.pop() else { return fail("an End has no Begin".into()) };
            if !first_word(rest).0.eq_ignore_ascii_case(&block.kind) {
                let Block { kind, line, .. } = block;
                return fail(format!("expected the End of the {kind} that begins on line {line}"));
            }
            let inner = std::mem::replace(&mut block, parent);
            block.children.push(inner);
        } else if !text.is_empty() {
            if outer.is_empty() {
                return fail("expected a line that starts with Begin, as T3D text does".into());
            }
            block.properties.push(text);
        }
    }
    if !outer.is_empty() {
        let problem = format!("this {} has no End; is the text cut short?", block.kind);
        return Err(Error::Syntax { line: block.line, problem });
    }
    if block.children.is_empty() {
        return Err(Error::Syntax { line: 1, problem: "the text is empty".into() });
    }
    block.join_declarations();
    Ok(block)
}

fn first_word(text: &str) -> (&str, &str) {
    let end = text.bytes().position(|byte| byte == b' ' || byte == b'\t');
    end.map_or((text, ""), |end| (&text[..end], text[end..].trim_start()))
}

impl Block {
    /// A value on the `Begin` line, such as `Archetype`.
    pub fn attribute(&self, key: &str) -> Option<Value<'_>> {
        self.attributes.get(key)
    }

    /// The `Name` attribute, or nothing.
    pub fn name(&self) -> Cow<'_, str> {
        self.attribute("Name").map(Value::text).unwrap_or_default()
    }

    /// The `Class` attribute without its package, such as `StaticMeshActor`, or nothing.
    pub fn class(&self) -> &str {
        self.attribute("Class").map_or("", Value::object_name)
    }

    /// A property. An array's element has its index in its key, as in `Tags(0)`.
    pub fn get(&self, key: &str) -> Option<Value<'_>> {
        self.properties.get(key)
    }

    /// Every property in order, with its key as written.
    pub fn properties(&self) -> impl Iterator<Item = (&str, Value<'_>)> {
        self.properties.iter()
    }

    /// The elements of an array that is written as `Key(0)=`, `Key(1)=` and so on, in order.
    pub fn array(&self, key: &str) -> impl Iterator<Item = Value<'_>> {
        self.properties().filter_map(move |(name, value)| {
            name.split_once(['(', '['])?.0.eq_ignore_ascii_case(key).then_some(value)
        })
    }

    /// The value of each `CustomProperties KIND` line. A graph node's pins are of the kind `Pin`.
    pub fn custom(&self, kind: &str) -> impl Iterator<Item = Value<'_>> {
        self.properties().filter_map(move |(key, value)| {
            let (word, rest) = first_word(value.0);
            let wanted =
                key.eq_ignore_ascii_case("CustomProperties") && word.eq_ignore_ascii_case(kind);
            wanted.then_some(Value(rest))
        })
    }

    /// The block directly inside this one that has this name.
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name() == name)
    }

    /// Moves the contents of each block that has a name but no class into the earlier one that
    /// declared that name.
    fn join_declarations(&mut self) {
        let mut declared = HashMap::new();
        for child in std::mem::take(&mut self.children) {
            let name = child.name().into_owned();
            match declared.get(&name) {
                Some(&index) if child.class().is_empty() => {
                    let declaration: &mut Self = &mut self.children[index];
                    declaration.attributes.append(&child.attributes);
                    declaration.properties.append(&child.properties);
                    declaration.children.extend(child.children);
                }
                _ => {
                    declared.extend((!name.is_empty()).then_some((name, self.children.len())));
                    self.children.push(child);
                }
            }
        }
        self.children.shrink_to_fit();
        self.attributes.shrink_to_fit();
        self.properties.shrink_to_fit();
        self.children.iter_mut().for_each(Self::join_declarations);
    }
}
