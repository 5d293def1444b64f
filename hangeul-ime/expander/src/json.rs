//! Typoon's dialect of JSON5: strings may hold raw line breaks, and unknown escapes are errors.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use jogak_text::Reader;
use serde::Deserialize;
use serde::de::DeserializeSeed;

use crate::{Problem, ProblemKind};

/// The longest file that is read: 64 MiB, or about a million matches.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// A file rewritten as standard JSON5, line for line.
pub(crate) struct Document {
    pub(crate) file: Arc<Path>,
    text: Vec<u8>,
    line_starts: Vec<usize>,
    /// The line on which the first string that spans lines starts.
    first_long_string: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Inside {
    Code,
    LineComment,
    BlockComment { opened: usize },
    String { quote: u8, line: usize },
    Escape { quote: u8, line: usize },
}

/// Refuses a file that is too long, or is not UTF-8.
pub(crate) fn check_text(file: &Arc<Path>, bytes: &[u8]) -> Result<(), Problem> {
    let invalid = |line, why: String| Err(Problem::new(file, line, ProblemKind::Invalid(why)));
    if bytes.len() > MAX_FILE_BYTES {
        return invalid(0, format!("longer than the limit of {MAX_FILE_BYTES} bytes"));
    }
    let Err(error) = str::from_utf8(bytes) else { return Ok(()) };
    let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
    invalid(line, jogak_text::ErrorKind::NotUtf8.to_string())
}

impl Document {
    pub(crate) fn new(file: &Path, bytes: &[u8]) -> Result<Self, Problem> {
        let file = Arc::from(file);
        let invalid = |line, why: String| Problem::new(&file, line, ProblemKind::Invalid(why));
        check_text(&file, bytes)?;
        let mut text = Vec::with_capacity(bytes.len());
        let (mut line_starts, mut first_long_string) = (vec![0], None);
        let mut inside = Inside::Code;
        for (index, &byte) in bytes.iter().enumerate() {
            let next = bytes.get(index + 1).copied();
            let byte = match (byte, next) {
                (b'\r', Some(b'\n')) => continue,
                (b'\r', _) => b'\n',
                _ => byte,
            };
            inside = match (inside, byte) {
                (Inside::Code, b'"' | b'\'') => {
                    Inside::String { quote: byte, line: line_starts.len() }
                }
                (Inside::Code, b'/') if next == Some(b'/') => Inside::LineComment,
                (Inside::Code, b'/') if next == Some(b'*') => {
                    Inside::BlockComment { opened: index }
                }
                (Inside::LineComment, b'\n') => Inside::Code,
                (Inside::BlockComment { opened }, b'/')
                    if index > opened + 2 && bytes[index - 1] == b'*' =>
                {
                    Inside::Code
                }
                (Inside::String { quote, .. }, _) if byte == quote => Inside::Code,
                (Inside::String { quote, line }, b'\\') => Inside::Escape { quote, line },
                (Inside::String { line, .. }, b'\n') => {
                    // An escaped line feed, then a line continuation that keeps the line count.
                    text.extend(br"\n\");
                    first_long_string.get_or_insert(line);
                    inside
                }
                (Inside::Escape { quote, line }, _) if b"'\"\\/bfnrtv0xu\n".contains(&byte) => {
                    Inside::String { quote, line }
                }
                (Inside::Escape { .. }, _) => {
                    let why = r"unknown escape; write a backslash as `\\`";
                    return Err(invalid(line_starts.len(), why.into()));
                }
                _ => inside,
            };
            text.push(byte);
            if byte == b'\n' {
                line_starts.push(text.len());
            }
        }
        if let Inside::String { line, .. } | Inside::Escape { line, .. } = inside {
            // A lost quote turns every later string inside out.
            let line = first_long_string.unwrap_or(line);
            return Err(invalid(line, "a string that starts here or later is never closed".into()));
        }
        Ok(Self { file, text, line_starts, first_long_string })
    }

    pub(crate) fn parse<'a, S: DeserializeSeed<'a>>(
        &'a self,
        seed: S,
    ) -> Result<S::Value, Problem> {
        let reader = Reader { ignore_unknown_fields: true, ..Reader::default() };
        reader.parse_seed(&self.text, seed).map_err(|error| {
            let line = error.position().map_or(0, |position| position.line);
            let mut why = match error.field() {
                "" => error.kind().to_string(),
                field => format!("{field}: {}", error.kind()),
            };
            if let (jogak_text::ErrorKind::Syntax(_), Some(start)) =
                (error.kind(), self.first_long_string.filter(|&start| start < line))
            {
                let _infallible = write!(why, " (is a quote missing on line {start}?)");
            }
            Problem::new(&self.file, line, ProblemKind::Invalid(why))
        })
    }

    /// The line of a word, unless it held an escape.
    pub(crate) fn line_of(&self, Word(word): &Word) -> Option<usize> {
        let offset = word.as_ptr().addr().checked_sub(self.text.as_ptr().addr())?;
        (offset < self.text.len()).then(|| self.line_starts.partition_point(|&at| at <= offset))
    }

    pub(crate) fn unknown_key(&self, key: Word, known: &[&'static str]) -> Problem {
        let (line, closest) =
            (self.line_of(&key), jogak_text::closest(&key.0, known.iter().copied()));
        let kind = ProblemKind::UnknownKey { key: key.0.into(), closest };
        Problem::new(&self.file, line.unwrap_or(0), kind)
    }
}

/// A key or string that can tell its line: the parser lends it as a slice of the document.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Word<'a>(#[serde(borrow)] pub(crate) Cow<'a, str>);

/// Text as it is typed: composed Hangeul, and a line feed for every line break.
pub(crate) fn normalize(text: String) -> String {
    if !text.contains(|c| matches!(c, '\r' | '\u{1100}'..='\u{11ff}')) {
        return text;
    }
    jogak_hangeul_ime::compose(&text.replace("\r\n", "\n").replace('\r', "\n")).collect()
}
