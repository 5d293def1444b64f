//! The input method beside libhangul, and the expander with many triggers beside itself with few.

#[path = "../../../hangeul-ime/tests/ime/libhangul.rs"]
mod libhangul;
mod text;

use std::cell::LazyCell;
use std::hint::black_box;
use std::sync::Arc;

use cpu_time::ThreadTime;
use fastrand::Rng;
use jogak_bench::Suite;
use jogak_bench::criterion::Bencher;
use jogak_expander::{Config, Expander, Input, MatchFile, MatchSet};
use jogak_hangeul_ime::{Composer, Layout, Settings};
use libhangul::LibHangul;

/// Keys in one iteration: too many for a branch predictor to learn by heart.
const KEYS: usize = 200_000;
const BACKSPACE: u8 = 8;

const PROSE: &str = "낡은 등대 아래에서 우리는 밤새 지도를 펼쳐 놓고 길을 찾았다. 바람이 잦아들자 멀리 \
    항구의 불빛이 하나둘 켜졌고, 선장은 아무 말 없이 닻을 올렸다. 오늘 회의는 오후 세 시에 시작합니다. \
    자료를 미리 읽어 보시고 궁금한 점이 있으면 알려 주세요. 왜 그렇게 생각했는지 묻고 싶었지만 괜찮다는 \
    대답만 돌아왔다. 값이 너무 비싸서 따뜻한 빵 두 개와 우유만 샀어요. 마을 북쪽 동굴에는 오래된 열쇠가 \
    숨겨져 있으니 횃불을 꼭 챙겨 가게. 친구와 함께라면 어떤 일도 해낼 수 있을 것 같습니다.";

/// Counts this thread's processor time, so that other work on the machine counts against neither side.
fn time<T>(bencher: &mut Bencher, mut routine: impl FnMut() -> T) {
    bencher.iter_custom(|iterations| {
        let start = ThreadTime::now();
        (0..iterations).for_each(|_| drop(black_box(routine())));
        start.elapsed()
    });
}

/// The words of [`PROSE`] in random order.
fn prose(layout: Layout) -> Vec<u8> {
    let (words, mut random) = (Vec::from_iter(PROSE.split_inclusive(' ')), Rng::with_seed(1));
    let words = std::iter::repeat_with(|| words[random.usize(..words.len())]);
    words.flat_map(|word| layout.keystrokes(word)).map(|key| key as u8).take(KEYS).collect()
}

/// Letters, with a tenth of other printable keys and a twentieth of Backspaces.
fn random_keys() -> Vec<u8> {
    let mut random = Rng::with_seed(2);
    let key = |_| match random.u8(..20) {
        0 => BACKSPACE,
        1 | 2 => random.u8(b' '..=b'~'),
        _ => random.u8(b'a'..=b'z'),
    };
    (0..KEYS).map(key).collect()
}

fn field_by_us(layout: Layout, keys: &[u8]) -> String {
    let (mut composer, mut field) = (Composer::new(layout), String::new());
    for &key in keys {
        if key != BACKSPACE {
            field.extend(composer.press(key.into()));
        } else if !composer.backspace() {
            field.pop();
        }
    }
    field
}

fn field_by_peer(layout: Layout, keys: &[u8]) -> Option<String> {
    let (mut peer, mut field) = (LibHangul::new(layout, Settings::of(layout))?, String::new());
    for &key in keys {
        let (used, commit, _) = peer.key(key);
        field.extend(commit);
        match (used, key) {
            (true, _) => {}
            (false, BACKSPACE) => _ = field.pop(),
            (false, _) => field.push(key.into()),
        }
    }
    Some(field)
}

/// Each side presses a key and hands over its committed and pending text.
fn key(suite: &mut Suite, case: &str, layout: Layout, keys: &[u8]) {
    suite.ours(case, |bencher| {
        time(bencher, || {
            let mut composer = Composer::new(black_box(layout));
            for &key in keys {
                if key == BACKSPACE {
                    black_box(composer.backspace());
                } else {
                    black_box(composer.press(key.into()));
                }
                black_box(composer.pending());
            }
        })
    });
    let Some(mut peer) = LibHangul::new(layout, Settings::of(layout)) else {
        return eprintln!("{case} has no peer: install libhangul (libhangul1 on Debian)");
    };
    assert!(field_by_peer(layout, keys) == Some(field_by_us(layout, keys)), "{case} differs");
    suite.peer(case, "libhangul", |bencher| {
        time(bencher, || keys.iter().for_each(|&key| _ = black_box(peer.key(key))))
    });
}

/// Triggers of three to six letters. Most are drawn from the syllables of [`PROSE`], so that typing
/// it keeps partial matches alive; a quarter are Latin.
fn match_file(count: usize) -> String {
    let syllables = Vec::from_iter(PROSE.chars().filter(|c| c.is_alphabetic()));
    let mut random = Rng::with_seed(3);
    let entries = (0..count).map(|index| {
        let trigger = String::from_iter((0..random.usize(3..7)).map(|_| match index % 4 {
            0 => random.lowercase(),
            _ => syllables[random.usize(..syllables.len())],
        }));
        format!("  {{ trigger: '{trigger}', replace: '바꿀 말 {index}' }},\n")
    });
    format!("{{ matches: [\n{}] }}", String::from_iter(entries))
}

fn load(text: &str) -> MatchSet {
    let file = MatchFile::parse("bench.json5", text).expect("the file is well formed");
    MatchSet::new([file], &Config::default()).0
}

fn main() -> std::io::Result<()> {
    let mut suite = Suite::new("hangeul");
    let (two, three) = (Layout::Dubeolsik, Layout::Sebeolsik390);
    key(&mut suite, "key/prose", two, &prose(two));
    key(&mut suite, "key/random", two, &random_keys());
    key(&mut suite, "key/prose-390", three, &prose(three));
    key(&mut suite, "key/random-390", three, &random_keys());

    // The whole job of a text field, where both sides pay alike for UTF-8.
    let keys = prose(two);
    suite.ours("field", |bencher| time(bencher, || field_by_us(two, &keys)));
    if field_by_peer(two, &[]).is_some() {
        suite.peer("field", "libhangul", |bencher| time(bencher, || field_by_peer(two, &keys)));
    }

    let (many, few) = (Arc::new(load(&match_file(100_000))), Arc::new(load(&match_file(100))));
    for (case, keys) in [("match/prose", keys), ("match/random", random_keys())] {
        let input =
            |key: u8| if key == BACKSPACE { Input::Backspace } else { Input::Hangeul(key.into()) };
        let inputs = Vec::from_iter(keys.into_iter().map(input));
        let type_all = |set: &Arc<MatchSet>| {
            let mut expander = Expander::new(set.clone());
            inputs.iter().map(|&input| expander.input(input).len()).sum::<usize>()
        };
        suite.ours(case, |bencher| time(bencher, || type_all(&many)));
        suite.peer(case, "(100 triggers)", |bencher| time(bencher, || type_all(&few)));
    }
    for count in [10_000, 100_000, 1_000_000] {
        let file = LazyCell::new(|| match_file(count));
        suite.ours(&format!("load/{count}"), |bencher| {
            let file = &*file;
            time(bencher, || load(file));
        });
    }
    text::all(&mut suite);
    suite.finish()
}
