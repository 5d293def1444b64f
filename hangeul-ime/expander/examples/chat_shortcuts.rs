//! Shortcuts in a chat box, drawn after each key. `⇄` switches between English and Hangeul.
//!
//! `cargo run -p jogak-expander --example chat_shortcuts -- 'gg ⇄wt'`

use jogak_expander::{Config, Expander, Field, MatchFile, MatchSet, Problem};

const SHORTCUTS: &str = "{ matches: [
    { trigger: 'gg', replace: 'good game', word: true, left_word: true },
    { trigger: 'ㅈㅅ', replace: '죄송합니다' },
] }";

fn main() -> Result<(), Problem> {
    let config = Config::default();
    let (set, _warnings) = MatchSet::new([MatchFile::parse("shortcuts", SHORTCUTS)?], &config);
    let (mut expander, mut field) = (Expander::new(set), Field::new(config.layout));
    for key in std::env::args().nth(1).as_deref().unwrap_or("gg ⇄wt").chars() {
        for action in expander.input(field.press(key)) {
            field.apply(&action);
        }
        println!("{key}  {field}");
    }
    Ok(())
}
