//! The input method against libhangul, Unicode's arithmetic and Korean grammar.

mod libhangul;

use jogak_hangeul_ime::{
    Composer, Layout, Particle, Settings, Syllable, compose, decompose, find_initials,
};
use libhangul::LibHangul;

const LAYOUTS: [Layout; 3] = [Layout::Dubeolsik, Layout::Sebeolsik390, Layout::SebeolsikFinal];

/// The field after `keys`, in which `⌫` is Backspace. Pending text is in brackets.
fn field(mut composer: Composer, keys: &str) -> String {
    let mut field = String::new();
    for key in keys.chars() {
        if key != '⌫' {
            field.extend(composer.press(key));
        } else if !composer.backspace() {
            field.pop();
        }
    }
    format!("{field}[{}]", composer.pending())
}

fn agree_with_libhangul(layout: Layout, settings: Settings, count: usize, backspaces: bool) {
    let Some(mut oracle) = LibHangul::new(layout, settings) else {
        return eprintln!("libhangul is not installed, so nothing was compared with it");
    };
    let mut composer = Composer::with_settings(layout, settings);
    let mut random = fastrand::Rng::with_seed(7);
    let (mut keys, mut ours, mut expected) = (Vec::new(), String::new(), String::new());
    for _ in 0..count {
        let key = match random.u8(..10) {
            0 if backspaces => 8,
            1..6 => random.u8(b'a'..=b'z'),
            _ => random.u8(b' '..=b'~'),
        };
        keys.push(key);
        let (used, commit, preedit) = oracle.key(key);
        expected.clear();
        expected.extend(commit);
        expected.extend((!used).then_some(char::from(key)));
        expected.push('‸');
        expected.extend(preedit);
        ours.clear();
        match key {
            8 if composer.backspace() => {}
            8 => ours.push('\u{8}'),
            _ => ours.extend(composer.press(key.into())),
        }
        ours.push('‸');
        ours.extend(composer.pending());
        assert!(
            ours == expected,
            "{ours} is not {expected} in {layout:?} with {settings:?}, after …{}",
            String::from_utf8_lossy(&keys[keys.len().saturating_sub(10)..]).replace('\u{8}', "⌫")
        );
    }
}

#[test]
fn a_million_random_keys_compose_as_in_libhangul() {
    for layout in LAYOUTS {
        agree_with_libhangul(layout, Settings::of(layout), 1_000_000, true);
    }
}

#[test]
fn every_set_of_options_composes_as_in_libhangul() {
    for layout in LAYOUTS {
        for bits in 0..8 {
            let [auto_reorder, double_by_repeat, bare_clusters] = [1, 2, 4].map(|b| bits & b != 0);
            let settings = Settings { auto_reorder, double_by_repeat, bare_clusters };
            // Here libhangul lets two initials overwrite a final, which loses its key.
            if layout != Layout::Dubeolsik && auto_reorder && bare_clusters {
                continue;
            }
            // After reordering, one Backspace in libhangul can undo two keystrokes, or none.
            agree_with_libhangul(layout, settings, 30_000, !auto_reorder);
        }
    }
}

#[test]
fn backspace_undoes_exactly_one_keystroke() {
    let settings = Settings { auto_reorder: true, double_by_repeat: true, bare_clusters: true };
    let mut random = fastrand::Rng::with_seed(1);
    for layout in LAYOUTS {
        let mut composer = Composer::with_settings(layout, settings);
        for _ in 0..30_000 {
            let before = composer;
            if composer.press(random.lowercase()).is_empty() {
                assert_eq!(composer.pending_keystrokes(), before.pending_keystrokes() + 1);
                let mut undone = composer;
                assert!(undone.backspace());
                assert_eq!(undone.pending(), before.pending());
            }
        }
    }
}

#[test]
fn known_keys_give_known_text() {
    let two = Composer::default();
    assert_eq!(field(two, "dkssudgktpdy!"), "안녕하세요![]");
    assert_eq!(field(two, "ekfrk"), "달[가]");
    assert_eq!(field(two, "rt⌫t"), "[ㄳ]");
    assert_eq!(field(two, "rkEk⌫⌫⌫k"), "[ㅏ]");
    assert_eq!(field(two, "rk😀é"), "가😀é[]");
    let three = Composer::new(Layout::Sebeolsik390);
    assert_eq!(field(three, "mfskgwM"), "한글1[]");
    assert_eq!(field(three, "kx"), "[\u{1100}\u{1160}\u{11a8}]");
    assert_eq!(field(three, "fx ⌫⌫"), "\u{115f}\u{1161}[]");
}

#[test]
fn all_syllables_round_trip() {
    assert_eq!(('가'..='힣').count(), 11_172);
    for c in '가'..='힣' {
        let syllable = Syllable::from_char(c).unwrap();
        let again = Syllable::new(syllable.initial(), syllable.vowel(), syllable.final_consonant());
        assert_eq!(again.map(Syllable::to_char), Some(c));

        // Twice over, so that each final also meets the next syllable's initial.
        let text = String::from_iter([c, c]);
        let jamo = String::from_iter(decompose(&text));
        assert_eq!(jamo.chars().count(), if syllable.final_consonant().is_some() { 6 } else { 4 });
        assert_eq!(String::from_iter(compose(&jamo)), text);
        assert_eq!(String::from_iter(compose(&jamo).rev()), text);
        for layout in LAYOUTS {
            let typed = Composer::new(layout).type_keys(layout.keystrokes(&jamo));
            assert_eq!(String::from_iter(typed), text, "{layout:?}");
        }
    }
}

#[test]
fn jamo_out_of_place_make_no_syllable() {
    assert!(decompose("한a").eq("\u{1112}\u{1161}\u{11ab}a".chars()));
    assert!(compose("하\u{11ab}\u{11ab}\u{1161}").eq("한\u{11ab}\u{1161}".chars()));
    assert_eq!(Syllable::new('ㄳ', 'ㅏ', None), None);
    assert_eq!(Syllable::new('ㄱ', 'ㄱ', None), None);
    assert_eq!(Syllable::new('ㄱ', 'ㅏ', Some('ㄸ')), None);
    assert_eq!(Syllable::new('a', 'ㅏ', None), None);
}

#[test]
fn text_typed_in_the_wrong_mode_is_repaired() {
    for layout in LAYOUTS {
        let korean = "값 1,200원; (괜찮아?) ㄳ ㅢ ㄸ";
        let keys = String::from_iter(layout.keystrokes(korean));
        assert!(keys.is_ascii());
        assert_eq!(String::from_iter(layout.repair(&keys)), korean, "{layout:?}");
    }
    let english = "pack my box with five dozen liquor jugs";
    let garbled = String::from_iter(Layout::Dubeolsik.repair(english));
    assert_eq!(String::from_iter(Layout::Dubeolsik.repair(&garbled)), english, "{garbled}");
}

#[test]
fn initials_find_their_syllables() {
    let found = |text: &'static str, query| find_initials(text, query).map(|range| &text[range]);
    assert_eq!(found("대한민국", "ㅁㄱ"), Some("민국"));
    assert_eq!(found("대한민국", "한ㅁ"), Some("한민"));
    assert_eq!(found("독버섯", "ㅄ"), Some("버섯"));
    assert_eq!(found("HP 물약", "hp ㅁ"), Some("HP 물"));
    assert_eq!(found("까치", "ㄱㅊ"), None);
    assert_eq!(found("고기", "ㄲ"), None);
    assert_eq!(found("", ""), Some(""));
    assert_eq!(find_initials(&String::from_iter(decompose("한글")), "ㄱ"), Some(9..18));
}

#[test]
fn particles_follow_the_last_sound() {
    use Particle::{And, Direction, Object, Subject, Topic};
    let forms =
        |word: &str| [Topic, Subject, Object, Direction, And].map(|p| p.after(word)).join(" ");
    for word in ["검", "닭", "「성」", "3", "100", "1,000", "ㅋ", "\u{1100}\u{1161}\u{11a8}"]
    {
        assert_eq!(forms(word), "은 이 을 으로 과", "{word}");
    }
    for word in ["방패", "레벨 2", "50%", "1,000,000,000,000", "ㅏ"] {
        assert_eq!(forms(word), "는 가 를 로 와", "{word}");
    }
    for word in ["칼", "+7", "ㄹ"] {
        assert_eq!(forms(word), "은 이 을 로 과", "{word}");
    }
    for word in ["", "Steam", "…"] {
        assert_eq!(forms(word), "은(는) 이(가) 을(를) (으)로 과(와)", "{word}");
    }
}
