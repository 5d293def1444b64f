//! Converts the plain matches of an espanso match file.

use std::collections::BTreeMap;
use std::ops::Not;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::json::check_text;
use crate::{Problem, ProblemKind};

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a mapping with `matches`")]
struct YamlFile {
    imports: Vec<String>,
    matches: Vec<YamlMatch>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a match")]
struct YamlMatch {
    trigger: Option<String>,
    triggers: Vec<String>,
    replace: Option<String>,
    image_path: Option<String>,
    word: bool,
    left_word: bool,
    right_word: bool,
    propagate_case: bool,
    uppercase_style: Option<String>,
    vars: Vec<IgnoredAny>,
}

#[derive(Serialize)]
struct Converted {
    triggers: Vec<String>,
    /// `replace` or `replace_image`.
    #[serde(flatten)]
    content: BTreeMap<&'static str, String>,
    #[serde(skip_serializing_if = "Not::not")]
    case_sensitive: bool,
    #[serde(skip_serializing_if = "Not::not")]
    word: bool,
    #[serde(skip_serializing_if = "Not::not")]
    left_word: bool,
    #[serde(skip_serializing_if = "Not::not")]
    propagate_case: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    uppercase_style: Option<String>,
}

/// Gives the text of a match file, and a warning for each match or import that is left out.
///
/// `path` is for messages. espanso's `$|$` becomes `cursor_placeholder`.
pub fn convert(
    path: impl AsRef<Path>,
    yaml: &[u8],
    cursor_placeholder: &str,
) -> Result<(String, Vec<Problem>), Problem> {
    let file = path.as_ref().into();
    let invalid = |line, why| Problem::new(&file, line, ProblemKind::Invalid(why));
    check_text(&file, yaml)?;
    let yaml = yaml.strip_prefix("\u{feff}".as_bytes()).unwrap_or(yaml);
    let parsed: YamlFile = serde_yaml_ng::from_slice(yaml)
        .map_err(|error| invalid(error.location().map_or(0, |at| at.line()), error.to_string()))?;

    let mut warnings = Vec::new();
    let mut skip = |why| warnings.push(Problem::new(&file, 0, ProblemKind::Skipped(why)));
    for import in parsed.imports {
        skip(format!("the import {import:?}; convert that file too"));
    }
    let mut matches = Vec::new();
    for (entry, number) in parsed.matches.into_iter().zip(1..) {
        let name = entry.trigger.iter().chain(&entry.triggers).next();
        let name = name.map_or(String::new(), |trigger| format!(" ({trigger:?})"));
        match convert_match(entry, cursor_placeholder) {
            Ok(converted) => matches.push(converted),
            Err(why) => skip(format!("match {number}{name} {why}")),
        }
    }
    let text = jogak_text::to_string(&BTreeMap::from([("matches", matches)]));
    Ok((text.map_err(|error| invalid(0, error.to_string()))?, warnings))
}

fn convert_match(entry: YamlMatch, cursor_placeholder: &str) -> Result<Converted, &'static str> {
    let triggers = entry.trigger.map_or(entry.triggers, |trigger| vec![trigger]);
    let names_variable = |text: &str| text.split_once("{{").is_some_and(|(_, t)| t.contains("}}"));
    let content = match (entry.replace, entry.image_path) {
        _ if triggers.is_empty() => return Err("has no plain trigger"),
        (Some(text), _) if text.is_empty() => return Err("has an empty replacement"),
        (Some(text), _) if !entry.vars.is_empty() || names_variable(&text) => {
            return Err("uses variables");
        }
        (Some(text), _) if !cursor_placeholder.is_empty() && text.contains(cursor_placeholder) => {
            return Err("holds the cursor placeholder as text");
        }
        (Some(text), _) => {
            let text = text.replace(r"\{", "{").replace(r"\}", "}");
            ("replace", text.replacen("$|$", cursor_placeholder, 1))
        }
        (_, Some(path)) if path.contains("$CONFIG") => return Err("needs espanso's folder"),
        (_, Some(path)) => ("replace_image", path),
        (None, None) => return Err("has no plain replacement"),
    };
    Ok(Converted {
        triggers,
        content: [content].into(),
        case_sensitive: !entry.propagate_case,
        word: entry.word || entry.right_word,
        left_word: entry.word || entry.left_word,
        propagate_case: entry.propagate_case,
        uppercase_style: entry.uppercase_style.filter(|style| style == "capitalize_words"),
    })
}
