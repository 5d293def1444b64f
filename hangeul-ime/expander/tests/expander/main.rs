//! Matches from their files to the text in a field.

mod files;
mod typing;

use jogak_expander::{Config, Expander, Field, MatchFile, MatchSet};

fn compile(matches: &str, config: &Config) -> (MatchSet, Vec<String>) {
    let file = MatchFile::parse("m", format!("{{matches: [{matches}]}}")).unwrap();
    let (set, problems) = MatchSet::new([file], config);
    (set, problems.iter().map(ToString::to_string).collect())
}

fn field_after(set: MatchSet, config: &Config, keys: &str) -> String {
    let mut field = Field::new(config.layout);
    field.type_keys(&mut Expander::new(set), keys);
    field.to_string()
}
