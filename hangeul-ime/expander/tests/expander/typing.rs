use std::sync::Arc;

use jogak_expander::{Config, Expander, Field, Input, Layout, MatchFile, MatchSet};
use jogak_hangeul_ime::decompose;

use crate::{compile, field_after};

#[track_caller]
fn check_with(config: &Config, matches: &str, cases: &[(&str, &str)]) {
    for (keys, expected) in cases {
        let field = field_after(compile(matches, config).0, config, keys);
        assert!(field == *expected, "{keys} gave {field}, not {expected}, with {matches}");
    }
}

#[track_caller]
fn check(matches: &str, cases: &[(&str, &str)]) {
    check_with(&Config::default(), matches, cases);
}

#[test]
fn the_examples_of_the_format_hold_however_the_file_is_saved() {
    let examples = Vec::from_iter(include_str!("examples.tsv").lines());
    assert_eq!(examples.len(), 37);
    let config = Config::default();
    for example in examples {
        let [keys, expected, text] = Vec::from_iter(example.split('\t'))[..] else { panic!() };
        let windows = format!("\u{feff}{}\r\n", text.replace(", ", ",\r\n"));
        for text in [text.into(), windows, String::from_iter(decompose(text))] {
            let (set, _) = MatchSet::new([MatchFile::parse("m", &text).unwrap()], &config);
            let field = field_after(set, &config, keys).replace(' ', "␣");
            assert!(field == expected, "{keys} gave {field}, not {expected}, with {text}");
        }
    }
}

#[test]
fn erased_text_leaves_no_partial_match() {
    check("{trigger: '가나', replace: 'x'}", &[("1⇄rkek⌫⌫⌫sk", "1[나]"), ("⇄rkek⌫⌫sk", "x")]);
    check("{trigger: 'ㄳ', replace: '감사', word: true}", &[("⇄rt⌫t ", "감사 ")]);
    check("{trigger: 'brb', replace: 'x'}", &[("br12345⌫⌫⌫⌫⌫b", "x"), ("br⌫rb", "x")]);
    let strict = Config { max_backspace_count: -1, ..Config::default() };
    check_with(&strict, "{trigger: 'brb', replace: 'x'}", &[("br1⌫b", "brb"), ("br⌫rb", "x")]);
}

#[test]
fn images_and_commands_keep_what_ended_the_trigger() {
    let matches = "{trigger: 'a', replace: 'no', replace_command: 'date', word: true},
        {trigger: '곰', replace_command: 'no', replace_image: 'b.png', full_composite: true}";
    check(matches, &[("1a.", "1<command date>."), ("1⇄rhadl", "1<image b.png>[이]")]);
    check(matches, &[("1⇄rha!", "1<image b.png>!")]);
}

#[test]
fn characters_beyond_the_basic_plane_are_single_letters() {
    check("{trigger: '😀a', replace: '(|_|🍎👍🏽)|_|'}", &[("😀ab", "(b‸🍎👍🏽)|_|")]);
}

#[test]
fn a_begun_syllable_survives_and_may_fire() {
    let bear = "{trigger: '곰', replace: 'bear', full_composite: true}";
    check(&format!("{bear}, {{trigger: 'ㅇ', replace: '!'}}"), &[("⇄rhad", "bear!")]);
    check(&format!("{bear}, {{trigger: '이', replace: '!'}}"), &[("⇄rhadl", "bear!")]);
    check("{trigger: '곰', replace: '(|_|)', full_composite: true}", &[("⇄rhad", "(‸)ㅇ")]);
    check("{trigger: '곡', replace: 'x', full_composite: true}", &[("⇄rhrk ", "고가 ")]);
}

#[test]
fn keep_composite_gives_way_to_other_options() {
    let with = |rest| format!("{{keep_composite: true, {rest}}}");
    check(&with("trigger: 'a', replace: '나무|_|'"), &[("a", "나[무]")]);
    check(&with("trigger: 'a', replace: '나|_|무'"), &[("a", "나‸무")]);
    check(&with("trigger: 'a', replace: '나무', word: true"), &[("a ", "나무 ")]);
    check(&with("trigger: '무', replace: '나무'"), &[("⇄an", "나무")]);
    check(&with("trigger: '가', replace: '나무', full_composite: true"), &[("⇄rk⇄", "나무")]);
    let chain = with("trigger: 'a', replace: '하'") + ", {trigger: '한', replace: '!'}";
    check(&chain, &[("a", "[하]"), ("as", "!")]);
}

#[test]
fn case_decides_between_equal_spellings() {
    let matches =
        "{trigger: 'ab', replace: '1'}, {trigger: 'Ab', replace: '2', case_sensitive: true}";
    check(matches, &[("ab Ab AB", "1 2 1")]);
    check("{trigger: 'éa', replace: '1ßx y', propagate_case: true}", &[("ÉA", "1SSX Y")]);
    check("{trigger: '까', replace: 'x', kor_eng_insensitive: true}", &[("rk ⇄rk Rk", "x 가 x")]);
    let strict = "{trigger: '까', replace: 'x', kor_eng_insensitive: true, case_sensitive: true}";
    check(strict, &[("rk Rk RK", "rk x x")]);
}

#[test]
fn a_left_boundary_needs_a_separator_or_the_start() {
    let matches = "{trigger: 'teh', replace: 'the', left_word: true}";
    check(matches, &[("teh ateh _teh", "the ateh _the"), ("tehteh", "theteh"), ("a⌫teh", "the")]);
    check("{trigger: '곰', replace: 'x', left_word: true}", &[("⇄qorrha rha", "백곰 x")]);
}

#[test]
fn backspace_undoes_an_expansion_only_when_asked_and_only_at_once() {
    let matches = "{trigger: 'brb', replace: 'back'}, {trigger: '곰', replace: 'bear', word: true},
        {trigger: ';h', replace: '아하', keep_composite: true}, {trigger: ';b', replace: '(|_|)'}";
    check(matches, &[("brb⌫", "bac")]);
    let config = Config { undo_with_backspace: true, ..Config::default() };
    check_with(&config, matches, &[("1BrB⌫", "1BrB"), ("brb⌫⌫", "br"), ("brb!⌫⌫", "bac")]);
    check_with(&config, matches, &[("⇄rha.⌫", "곰."), ("1;h⌫", "1;h"), (";b⌫", "‸)")]);
}

#[test]
fn sebeolsik_types_the_same_triggers() {
    let config = Config { layout: Layout::Sebeolsik390, ..Config::default() };
    check_with(&config, "{trigger: '한글1', replace: 'x'}", &[("⇄mfskgwM", "x")]);
}

#[test]
fn other_matches_drop_partial_ones_but_keep_the_letter() {
    let matches = "{trigger: 'ab', replace: '1'}, {trigger: '가', replace: '2'}";
    let set = || Arc::new(compile(matches, &Config::default()).0);
    let (mut expander, mut field) = (Expander::new(set()), Field::new(Layout::Dubeolsik));
    for keys in ["a", "b⇄r", "k"] {
        expander.use_matches(&set());
        field.type_keys(&mut expander, keys);
    }
    assert_eq!(field.to_string(), "ab2");
}

/// However many keys overtake an edit, the field ends as if none had.
#[test]
fn late_keys_are_taken_back_and_typed_again() {
    let matches = "{trigger: '고가', replace: 'A'}, {trigger: '곡', replace: 'B', word: true},
        {trigger: '소', replace: '하', keep_composite: true}, {trigger: '각', replace: 'C', full_composite: true}";
    let set = Arc::new(compile(matches, &Config::default()).0);
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let keys = Vec::from_iter(
            (0..30).filter_map(|_| random.choice(['r', 'r', 'h', 'k', 't', ' ', '⌫'])),
        );
        let [mut prompt, mut slow] = [(); 2].map(|()| Field::new(Layout::Dubeolsik));
        prompt.press('⇄');
        prompt.type_keys(&mut Expander::new(set.clone()), &String::from_iter(&keys));
        let mut expander = Expander::new(set.clone());
        slow.press('⇄');
        for (index, &key) in keys.iter().enumerate() {
            let mut edit = expander.input(slow.press(key));
            if edit.is_empty() {
                continue;
            }
            // Two Backspaces could erase past a trigger, which voids the edit.
            let late = keys[index + 1..].iter().take(random.usize(..5));
            let late = late.scan(0, |erased, &key| {
                *erased += usize::from(key == '⌫');
                (*erased < 2).then(|| slow.press(key))
            });
            assert!(expander.widen(&mut edit, late));
            edit.iter().for_each(|action| slow.apply(action));
        }
        assert_eq!(slow.to_string(), prompt.to_string(), "{}", String::from_iter(keys));
    }

    let mut expander = Expander::new(set);
    let mut edit = Vec::from_iter("th".chars().flat_map(|key| expander.input(Input::Hangeul(key))));
    assert!(!expander.widen(&mut edit, [Input::Char('\n')]));
}

#[test]
fn the_tree_agrees_with_searching_the_text() {
    let mut random = fastrand::Rng::with_seed(5);
    let config = Config { max_backspace_count: 1000, ..Config::default() };
    for _ in 0..200 {
        let mut word =
            |lengths| String::from_iter((0..random.usize(lengths)).map(|_| random.char('a'..='d')));
        let triggers = Vec::from_iter((0..6).map(|_| word(2..6)));
        let entries =
            triggers.iter().zip(0..).map(|(t, n)| format!("{{trigger: '{t}', replace: '{n}'}},"));
        let keys = word(300..301).replace("dd", "d⌫");

        let (mut expected, mut fresh) = (String::new(), 0);
        for key in keys.chars() {
            if key == '⌫' {
                expected.pop();
                fresh = fresh.min(expected.len());
                continue;
            }
            expected.push(key);
            let ending = triggers.iter().zip(0..).filter(|(t, _)| expected[fresh..].ends_with(*t));
            if let Some((trigger, number)) = ending.min_by_key(|(trigger, _)| trigger.len()) {
                expected.replace_range(expected.len() - trigger.len().., &number.to_string());
                fresh = expected.len();
            }
        }
        let (set, problems) = compile(&String::from_iter(entries), &config);
        assert_eq!(field_after(set, &config, &keys), expected, "{triggers:?} on {keys}");

        let dead = triggers.iter().enumerate().filter(|&(index, trigger)| {
            let beats = |(at, other): (usize, &String)| {
                trigger.contains(other) && (other != trigger || at < index)
            };
            triggers.iter().enumerate().any(beats)
        });
        assert_eq!(problems.len(), dead.count(), "{triggers:?}");
    }
}
