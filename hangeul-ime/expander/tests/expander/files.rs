use std::io::ErrorKind;
use std::path::Path;

use jogak_expander::{Config, Hotkey, Key, Loader, MatchFile, MatchSet, Sources, espanso};

use crate::{compile, field_after};

fn problems(matches: &str) -> Vec<String> {
    compile(matches, &Config::default()).1
}

fn error(text: impl AsRef<[u8]>) -> String {
    MatchFile::parse("m", text).unwrap_err().to_string()
}

/// Loads from `files`, which must be named as they are asked for, and types `keys`.
fn load(
    loader: &mut Loader,
    sources: &Sources,
    files: &[(&str, &str)],
    keys: &str,
) -> (String, Vec<String>) {
    let config = Config::default();
    let loaded = loader.load(sources, &config, |path| {
        let file = files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| text.as_bytes().into()).ok_or(ErrorKind::NotFound.into())
    });
    let problems = loaded.problems.iter().filter(|problem| problem.is_error());
    (
        field_after(loaded.set, &config, keys),
        problems.map(|p| p.to_string().replace('\\', "/")).collect(),
    )
}

fn only(path: &str) -> Sources {
    Sources { files: vec![path.into()], ..Sources::default() }
}

#[test]
fn dead_triggers_are_named_with_their_lines() {
    let matches = "{trigger: '곡', replace: 'x'},
        {replace: 'two
        lines', triggers: ['ok',
            '고가']},
        {trigger: '\\u3131ㅅ', replace: 'x'},
        {replace: 'x', wrod: true},";
    let expected = [
        "m:6: unknown key `wrod` is ignored; did you mean `word`?",
        "m:6: skipped: the trigger is missing or empty",
        r#"m:4: trigger "고가" can never fire: "곡" at m:1 fires first"#,
        r#"m:5: trigger "ㄱㅅ" can never fire: its keys give "ㄳ""#,
    ];
    assert_eq!(problems(matches), expected);
}

#[test]
fn a_trigger_with_any_way_to_fire_is_not_reported() {
    for rival in ["word: true", "left_word: true", "case_sensitive: true"] {
        let matches =
            format!("{{trigger: 'ab', replace: '1', {rival}}}, {{trigger: 'abc', replace: '2'}}");
        assert_eq!(problems(&matches), [""; 0], "{rival}");
    }
    let whole = "{trigger: '곡', replace: '1', full_composite: true}";
    assert_eq!(problems(&format!("{whole}, {{trigger: '고가', replace: '2'}}")), [""; 0]);
    assert_eq!(problems(&format!("{whole}, {{trigger: '곡예', replace: '2'}}")).len(), 1);
}

#[test]
fn every_repeat_of_a_trigger_is_reported() {
    let problems = problems(&"{trigger: 'ab', replace: '1', word: true},\n".repeat(10_000));
    assert_eq!(problems.len(), 9_999);
    assert_eq!(problems[9_998], r#"m:10000: trigger "ab" can never fire: "ab" at m:1 fires first"#);
}

#[test]
fn raw_line_breaks_are_text_and_comments_are_not_strings() {
    let config = Config::default();
    for newline in ["\n", "\r\n", "\r"] {
        let matches =
            "/*/ it's */ // \"\n{trigger: 'a', replace: 'x\n\t//y\\\nz'}".replace('\n', newline);
        assert_eq!(field_after(compile(&matches, &config).0, &config, "a"), "x⏎\t//yz");
    }
}

#[test]
fn a_broken_file_names_the_line_and_the_cause() {
    assert_eq!(
        error("{\nmatches: [{replace: 'C:\\Users'}]}"),
        r"m:2: unknown escape; write a backslash as `\\`"
    );
    assert!(
        error("{matches: [{replace: 'a\nb',\nword: 1}]}")
            .starts_with("m:3: matches[0].word: expected a bool")
    );
    assert!(error("{matches: [\n{trigger: 'a},\n{trigger: 'b'}]}").starts_with("m:2: a string"));
    assert!(error("[]").starts_with("m:1: expected an object"));
    assert!(error("{groups: [{uppercase_style: 'loud'}]}").contains("unknown variant `loud`"));
    assert!(error(b"{\n\xb0\xa1}").starts_with("m:2: this is not UTF-8"));
    assert!(error(format!("{{x: {}", "[".repeat(100_000))).contains("nested deeper"));
}

#[test]
fn no_damage_to_a_file_panics() {
    let text = "{imports: ['a'], groups: [{kor_eng_insensitive: true, case_sensitive: true, matches: [
        {triggers: ['\\0', '\\u1160', 'İ', '까a'], replace: '|_|\\u1100', /* x */ keep_composite: true}]}]}";
    let (config, mut random) = (Config::default(), fastrand::Rng::with_seed(9));
    let mut accepted = 0;
    for _ in 0..1000 {
        let mut bytes = text.as_bytes().to_vec();
        bytes[random.usize(..text.len())] = bytes[random.usize(..text.len())];
        if let Ok(file) = MatchFile::parse("m", &bytes) {
            field_after(MatchSet::new([file], &config).0, &config, "İRka⌫⌫⇄Rka ⌫⌫");
            accepted += 1;
        }
    }
    assert!((100..900).contains(&accepted), "{accepted}");
}

#[test]
fn imports_load_first_and_once_and_excludes_see_through_dots() {
    let files = [
        (
            "d/main",
            "{groups: [{matches: [{triggers: ['a', 'b', 'c'], replace: 'group'}]}],
            matches: [{triggers: ['a', 'b'], replace: 'main'}],
            imports: ['sub\\\\one', 'gone', './sub/../secret']}",
        ),
        ("d/sub/one", "{imports: ['../main', 'one'], matches: [{trigger: 'a', replace: 'one'}]}"),
        ("d/./sub/../secret", "{matches: [{trigger: 'x', replace: 'secret'}]}"),
        ("d/more", "{matches: [{triggers: ['c', 'y'], replace: 'more'}]}"),
    ];
    let config = "{match_file_path: 'main', program_overrides: [
        {programs: ['Chat', 'Bank'], disable: true},
        {programs: ['Chat'], includes: ['more'], excludes: ['secret', 'more', 'main']}]}";
    let config = Config::parse("c", config).unwrap();
    let sources = |program| config.sources(Path::new("d"), Some(program));
    let typed =
        |program| load(&mut Loader::default(), &sources(program).unwrap(), &files, "a b c x y");
    let missing = vec!["d/main:3: cannot read d/gone: entity not found".to_string()];
    assert_eq!(typed("chat"), ("one main group secret y".into(), missing.clone()));
    assert_eq!(typed("Chat"), ("one main group x more".into(), missing));
    assert_eq!(sources("Bank"), None);
}

#[test]
fn a_broken_file_keeps_its_last_good_matches() {
    let mut loader = Loader::default();
    let mut save = |text| load(&mut loader, &only("m"), &[("m", text)], "a");
    assert_eq!(save("{").0, "a");
    assert_eq!(save("{matches: [{trigger: 'a', replace: '1'}]}"), ("1".into(), vec![]));
    let (field, problems) = save("{matches: [\n{trigger: 'a' replace: '2'}]}");
    assert_eq!((field.as_str(), &problems[0][..4]), ("1", "m:2:"));
    assert_eq!(save("{}").0, "a");
}

#[test]
fn endless_imports_are_cut_off() {
    let text = b"{imports: ['a/m', 'b/m']}";
    let loaded = Loader::default().load(&only("m"), &Config::default(), |_| Ok(text.into()));
    assert!(loaded.problems[0].to_string().contains("32 deep"));
}

#[test]
fn hotkeys_are_laid_over_the_defaults() {
    let text = "{hotkey_toggle_on_off: {key: 'F11'}, hotkey_get_program_name: {alt: false, cmd: true}, x: 1}";
    let config = Config::parse("c", text).unwrap();
    let standard = Config::default().hotkey_get_program_name;
    assert_eq!(config.hotkey_toggle_on_off, Hotkey { key: Key::Function(11), ..standard });
    assert_eq!(config.hotkey_get_program_name, Hotkey { alt: false, win: true, ..standard });
    assert_eq!(Config::parse("c", "{}"), Ok(Config::default()));
    let error = Config::parse("c", "{hotkey_toggle_on_off:\n{key: 'f13'}}").unwrap_err();
    assert_eq!(error.to_string(), "c:2: hotkey_toggle_on_off.key: no key is named `f13`");
}

#[test]
fn espanso_matches_keep_their_meaning() {
    let yaml = "\u{feff}matches:
  - trigger: ':b'
    replace: \"<b>$|$</b>\"
  - triggers: [teh, 404]
    replace: |-
      it's \\ \"the\"
      end
    word: true
    propagate_case: true
  - trigger: ':now'
    replace: '{{time}}'
  - regex: 'a+'
    replace: x
  - trigger: gone
    replace: ''
";
    let config = Config::default();
    let (text, warnings) = espanso::convert("base.yml", yaml.as_bytes(), "|_|").unwrap();
    let warnings = Vec::from_iter(warnings.iter().map(ToString::to_string));
    assert_eq!(warnings[0], r#"base.yml: skipped: match 3 (":now") uses variables"#);
    assert_eq!(warnings[2..], [r#"base.yml: skipped: match 5 ("gone") has an empty replacement"#]);
    let (set, _) = MatchSet::new([MatchFile::parse("m", text).unwrap()], &config);
    let field = field_after(set, &config, "ateh Teh :B :bx");
    assert_eq!(field, "ateh It's \\ \"the\"⏎end :B <b>x‸</b>");
    let windows = espanso::convert("base.yml", yaml.replace('\n', "\r\n").as_bytes(), "|_|");
    assert_eq!(windows, espanso::convert("base.yml", yaml.as_bytes(), "|_|"));
    let utf16 = Vec::from_iter(yaml.encode_utf16().flat_map(u16::to_le_bytes));
    let error = espanso::convert("y", &utf16, "").unwrap_err();
    assert_eq!(error.to_string(), "y:1: this is not UTF-8 text; save the file as UTF-8");
    assert_eq!(espanso::convert("y", b"matches:\n  - word: 7", "").unwrap_err().place.line, 2);
}
