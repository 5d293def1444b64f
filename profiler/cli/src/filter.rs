//! Which functions are timed.

use clap::Args;
use serde::{Deserialize, Serialize};

#[derive(Args, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct Filter {
    /// Time only this crate, which may be a dependency; repeat for more [default: the workspace
    /// and its path dependencies]
    #[arg(long = "crate", value_name = "NAME", value_delimiter = ',', value_parser = crate_name)]
    pub(crate) crates: Vec<String>,
    /// Time only functions whose path contains this; repeat for more
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// Do not time functions whose path contains this; their time goes to their callers
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
}

fn crate_name(name: &str) -> Result<String, &'static str> {
    let valid = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    valid.then(|| name.replace('-', "_")).ok_or("a crate's name has letters, digits, - and _")
}

impl Filter {
    /// Generic code of other crates is compiled into ours, hooks and all, so the path decides.
    pub(crate) fn accepts(&self, path: &str) -> bool {
        let contains = |text: &String| path.contains(text.as_str());
        // A `no_mangle` function names no crate. `main` and `__rust_try` are the compiler's own.
        let ours = match path.contains("::") {
            true => owners(path).any(|owner| self.crates.iter().any(|name| name == owner)),
            false => path != "main" && !path.starts_with("__rust"),
        };
        ours && (self.only.is_empty() || self.only.iter().any(contains))
            && !self.skip.iter().any(contains)
    }
}

/// The crate of `a::f`, or both crates of `<a::T as b::Trait>::f`, but none of a generic argument.
fn owners(path: &str) -> impl Iterator<Item = &str> {
    let (own_type, own_trait) = match path.strip_prefix('<') {
        Some(inside) => (inside, inside.rsplit_once(" as ").map(|(_, name)| name)),
        None => (path, None),
    };
    std::iter::once(own_type).chain(own_trait).filter_map(|path| {
        let (head, _) = path.split_once("::")?;
        head.rsplit([' ', '&', '[', '(', '<']).next()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_belongs_to_the_crate_of_its_type_or_trait() {
        let filter = Filter { crates: vec!["game".into()], ..Filter::default() };
        let ours = [
            "game::update::{{closure}}",
            "<game::Level as core::ops::drop::Drop>::drop",
            "<&mut game::Level as core::fmt::Debug>::fmt",
            "<alloc::vec::Vec<T> as game::Save>::save",
            "game::<impl core::ops::Mul<game::V> for f32>::mul",
            "exported",
        ];
        let others = [
            "core::ptr::drop_in_place<game::Level>",
            "<alloc::vec::Vec<game::Level> as core::clone::Clone>::clone",
            "endgame::update",
            "main",
            "__rust_try",
        ];
        assert_eq!(ours.map(|path| filter.accepts(path)), [true; 6]);
        assert_eq!(others.map(|path| filter.accepts(path)), [false; 5]);
    }
}
