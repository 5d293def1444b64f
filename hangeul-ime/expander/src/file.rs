//! One match file.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::json::{Document, Word, normalize};
use crate::{Problem, ProblemKind};

const MAX_TRIGGER_LETTERS: usize = 256;

/// A match file, read and checked. Its imports are not followed: a [`Loader`](crate::Loader) does that.
#[derive(Debug)]
pub struct MatchFile {
    pub(crate) path: Arc<Path>,
    /// Each with its line.
    pub(crate) imports: Vec<(PathBuf, usize)>,
    /// In load order.
    pub(crate) matches: Vec<Match>,
    pub(crate) warnings: Vec<Problem>,
}

#[derive(Debug)]
pub(crate) struct Match {
    /// Each with its line.
    pub(crate) triggers: Vec<(String, usize)>,
    pub(crate) content: Content,
    pub(crate) options: Options,
}

#[derive(Debug)]
pub(crate) enum Content {
    Text(String),
    Image(PathBuf),
    Command(String),
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub(crate) case_sensitive: bool,
    pub(crate) word: bool,
    pub(crate) left_word: bool,
    pub(crate) propagate_case: bool,
    pub(crate) capitalize_words: bool,
    pub(crate) full_composite: bool,
    pub(crate) keep_composite: bool,
    pub(crate) kor_eng_insensitive: bool,
}

impl Options {
    fn or(self, group: Self) -> Self {
        Self {
            case_sensitive: self.case_sensitive | group.case_sensitive,
            word: self.word | group.word,
            left_word: self.left_word | group.left_word,
            propagate_case: self.propagate_case | group.propagate_case,
            capitalize_words: self.capitalize_words | group.capitalize_words,
            full_composite: self.full_composite | group.full_composite,
            keep_composite: self.keep_composite | group.keep_composite,
            kor_eng_insensitive: self.kor_eng_insensitive | group.kor_eng_insensitive,
        }
    }
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum UppercaseStyle {
    FirstLetter,
    CapitalizeWords,
}

impl MatchFile {
    /// Reads the bytes of a file. `path` is for messages, and for finding its imports.
    pub fn parse(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<Self, Problem> {
        let document = Document::new(path.as_ref(), bytes.as_ref())?;
        let path = document.file.clone();
        let mut file = Self { path, imports: vec![], matches: vec![], warnings: vec![] };
        file.matches =
            document.parse(Object { level: Level::File, document: &document, file: &mut file })?;
        Ok(file)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    File,
    Group,
    Match,
}

impl Level {
    fn keys(self) -> &'static [&'static str] {
        // The levels overlap: groups share `matches` with files, and the options with matches.
        const KEYS: [&str; 16] = [
            "imports",
            "groups",
            "matches",
            "case_sensitive",
            "word",
            "left_word",
            "propagate_case",
            "uppercase_style",
            "full_composite",
            "keep_composite",
            "kor_eng_insensitive",
            "trigger",
            "triggers",
            "replace",
            "replace_image",
            "replace_command",
        ];
        match self {
            Self::File => &KEYS[..3],
            Self::Group => &KEYS[2..11],
            Self::Match => &KEYS[3..],
        }
    }
}

/// Reads an object at some level, and gives the matches in it. Written by hand to learn the lines.
struct Object<'a> {
    level: Level,
    document: &'a Document,
    file: &'a mut MatchFile,
}

/// Reads a list of such objects.
struct List<'a>(Object<'a>);

/// The keys that only a match has.
#[derive(Default)]
struct Draft {
    line: usize,
    trigger: Option<(String, usize)>,
    triggers: Vec<(String, usize)>,
    replace: String,
    image: String,
    command: String,
}

impl Object<'_> {
    fn at(&mut self, level: Level) -> Object<'_> {
        Object { level, document: self.document, file: self.file }
    }

    fn finish(self, draft: Draft, options: Options) -> Option<Match> {
        let mut skip = |line, why: String| {
            self.file.warnings.push(Problem::new(&self.file.path, line, ProblemKind::Skipped(why)));
        };
        let content = match [&draft.image, &draft.command, &draft.replace].map(String::is_empty) {
            [false, _, _] => Content::Image(draft.image.into()),
            [_, false, _] => Content::Command(normalize(draft.command)),
            [_, _, false] => Content::Text(normalize(draft.replace)),
            _ => return None,
        };
        let mut triggers = draft.triggers;
        if triggers.is_empty() {
            triggers = vec![draft.trigger.unwrap_or((String::new(), draft.line))];
        }
        triggers.retain(|(trigger, line)| {
            match trigger.chars().count() {
                0 => skip(*line, "the trigger is missing or empty".into()),
                1..=MAX_TRIGGER_LETTERS => return true,
                _ => skip(*line, format!("a trigger has at most {MAX_TRIGGER_LETTERS} letters")),
            }
            false
        });
        Some(Match { triggers, content, options })
    }
}

impl<'de> Visitor<'de> for Object<'_> {
    type Value = Vec<Match>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Vec<Match>, A::Error> {
        let (mut draft, mut options) = (Draft::default(), Options::default());
        let (mut matches, mut grouped) = (Vec::new(), Vec::new());
        let (document, known) = (self.document, self.level.keys());
        while let Some(key) = map.next_key::<Word>()? {
            let key_line = || document.line_of(&key).unwrap_or(0);
            let line = |word: &Word| document.line_of(word).unwrap_or_else(key_line);
            let trigger = |word: Word| {
                let line = line(&word);
                (normalize(word.0.into()), line)
            };
            if draft.line == 0 {
                draft.line = key_line();
            }
            match known.iter().copied().find(|&name| name == key.0).unwrap_or_default() {
                "imports" => {
                    let paths = map.next_value::<Vec<Word>>()?;
                    self.file.imports = paths.iter().map(|w| ((*w.0).into(), line(w))).collect();
                }
                "groups" => grouped = map.next_value_seed(List(self.at(Level::Group)))?,
                "matches" => matches = map.next_value_seed(List(self.at(Level::Match)))?,
                "case_sensitive" => options.case_sensitive = map.next_value()?,
                "word" => options.word = map.next_value()?,
                "left_word" => options.left_word = map.next_value()?,
                "propagate_case" => options.propagate_case = map.next_value()?,
                "uppercase_style" => {
                    let style: UppercaseStyle = map.next_value()?;
                    options.capitalize_words = style == UppercaseStyle::CapitalizeWords;
                }
                "full_composite" => options.full_composite = map.next_value()?,
                "keep_composite" => options.keep_composite = map.next_value()?,
                "kor_eng_insensitive" => options.kor_eng_insensitive = map.next_value()?,
                "trigger" => draft.trigger = Some(trigger(map.next_value()?)),
                "triggers" => {
                    draft.triggers = map.next_value::<Vec<_>>()?.into_iter().map(trigger).collect();
                }
                "replace" => draft.replace = map.next_value()?,
                "replace_image" => draft.image = map.next_value()?,
                "replace_command" => draft.command = map.next_value()?,
                _ => {
                    map.next_value::<IgnoredAny>()?;
                    self.file.warnings.push(document.unknown_key(key, known));
                }
            }
        }
        if self.level == Level::Match {
            return Ok(Vec::from_iter(self.finish(draft, options)));
        }
        matches.iter_mut().for_each(|inner| inner.options = inner.options.or(options));
        matches.append(&mut grouped);
        Ok(matches)
    }
}

impl<'de> Visitor<'de> for List<'_> {
    type Value = Vec<Match>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Vec<Match>, A::Error> {
        let (level, mut matches) = (self.0.level, Vec::new());
        while let Some(more) = items.next_element_seed(self.0.at(level))? {
            matches.extend(more);
        }
        Ok(matches)
    }
}

impl<'de> DeserializeSeed<'de> for Object<'_> {
    type Value = Vec<Match>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<Match>, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> DeserializeSeed<'de> for List<'_> {
    type Value = Vec<Match>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<Match>, D::Error> {
        deserializer.deserialize_seq(self)
    }
}
