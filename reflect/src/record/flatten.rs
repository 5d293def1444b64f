//! Checks `#[reflect(flatten)]` while the program is compiled.
#![allow(missing_docs, reason = "they are reachable only through `__private`")]

/// The compiler words these errors by whether it has the standard library's source, so they are not
/// among the cases in `tests/misuse`.
///
/// ```
/// #[derive(jogak_reflect::Reflect)]
/// struct Base { name: u8 }
/// #[derive(jogak_reflect::Reflect)]
/// struct Door { label: u8, #[reflect(flatten)] base: Base }
/// ```
///
/// ```compile_fail,E0080
/// #[derive(jogak_reflect::Reflect)]
/// struct Base { #[reflect(was = "label")] name: u8 }
/// #[derive(jogak_reflect::Reflect)]
/// struct Door { label: u8, #[reflect(flatten)] base: Base }
/// ```
///
/// ```compile_fail,E0277
/// #[derive(jogak_reflect::Reflect)]
/// struct Base(u8);
/// #[derive(jogak_reflect::Reflect)]
/// struct Door { label: u8, #[reflect(flatten)] base: Base }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be flattened",
    note = "a base is a struct with named fields that derives `Reflect` without an adapter"
)]
pub trait NamedFields {
    const NAMES: &'static FieldNames;
}

/// The present and former names of a struct's own fields, and those of its bases.
#[derive(Clone, Copy)]
pub struct FieldNames(pub &'static [&'static str], pub &'static [&'static FieldNames]);

impl FieldNames {
    /// Fails, in a constant, if a name occurs twice.
    pub const fn check(&self) {
        self.check_within(self);
    }

    const fn check_within(&self, whole: &Self) {
        let Self(mut names, mut bases) = *self;
        while let [name, rest @ ..] = names {
            if whole.count(name) > 1 {
                clash(name);
            }
            names = rest;
        }
        while let [base, rest @ ..] = bases {
            base.check_within(whole);
            bases = rest;
        }
    }

    const fn count(&self, wanted: &str) -> usize {
        let (Self(mut names, mut bases), mut count) = (*self, 0);
        while let [name, rest @ ..] = names {
            count += equal(name.as_bytes(), wanted.as_bytes()) as usize;
            names = rest;
        }
        while let [base, rest @ ..] = bases {
            count += base.count(wanted);
            bases = rest;
        }
        count
    }
}

const fn equal(a: &[u8], b: &[u8]) -> bool {
    let mut at = 0;
    while a.len() == b.len() && at < a.len() && a[at] == b[at] {
        at += 1;
    }
    at == a.len() && at == b.len()
}

/// A constant's panic takes one string, so the message is put together by hand.
const fn clash(name: &str) -> ! {
    const START: &[u8] = b"after `flatten`, two fields have the name ";
    let mut buffer = [0; 256];
    if let Some((message, _)) = buffer.split_at_mut_checked(START.len() + name.len()) {
        let (start, end) = message.split_at_mut(START.len());
        start.copy_from_slice(START);
        end.copy_from_slice(name.as_bytes());
        if let Ok(message) = str::from_utf8(message) {
            panic!("{}", message);
        }
    }
    panic!("{}", name)
}
