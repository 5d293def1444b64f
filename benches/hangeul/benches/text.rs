//! The functions on whole texts, at two lengths.

use jogak_bench::Suite;
use jogak_hangeul_ime::{Layout, Particle, compose, decompose, find_initials};

use crate::{PROSE, time};

pub(crate) fn all(suite: &mut Suite) {
    for letters in [10_000, 100_000] {
        let repeated = |text: &str| String::from_iter(text.chars().cycle().take(letters));
        let (prose, same, hanja) = (repeated(PROSE), repeated("가"), repeated("大韓民國"));
        let keys = String::from_iter(Layout::Dubeolsik.keystrokes(&prose));
        let decomposed = String::from_iter(decompose(&prose));
        let mut case = |name: &str, work: &dyn Fn() -> String| {
            suite.ours(&format!("text/{name}/{letters}"), |bencher| time(bencher, work));
        };
        case("keystrokes", &|| Layout::Dubeolsik.keystrokes(&prose).collect());
        case("keystrokes-390", &|| Layout::Sebeolsik390.keystrokes(&prose).collect());
        case("keystrokes-hanja", &|| Layout::Sebeolsik390.keystrokes(&hanja).collect());
        case("repair", &|| Layout::Dubeolsik.repair(&keys).collect());
        case("compose", &|| compose(&decomposed).collect());
        case("decompose", &|| decompose(&prose).collect());
        // Neither is found. The second nearly is, at every letter.
        case("find", &|| format!("{:?}", find_initials(&prose, "ㅋㅍㅌ")));
        case("find-worst", &|| format!("{:?}", find_initials(&same, "ㄱㄱㄱㄱㄱㄱㄱㄱㄱㄴ")));
        case("particle", &|| Particle::Object.after(&prose).into());
    }
}
