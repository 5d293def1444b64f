#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod attributes;
mod derive;
mod export;
mod generics;

use proc_macro::TokenStream;

/// Implements `Reflect`, and registers the type unless it is generic.
///
/// The output names the crate `jogak_reflect`. If you have it only as another crate's re-export,
/// write `use that_crate::jogak_reflect;` in the module.
///
/// Doc comments become tooltips. Options go in `#[reflect(..)]`:
///
/// | On a field | Meaning |
/// | --- | --- |
/// | `was = "old"` | A former name; may be repeated |
/// | `name = "x"` | The name in paths and files |
/// | `default`, `default = expr` | The value when the data lacks the field |
/// | `skip` | Not reflected and not saved; its type needs `Default`, or `default = expr` |
/// | `range = 0.0..=1.0` | Binds edits to every number within the field; also `a..` and `..=b` |
/// | `read_only` | Edits are refused |
/// | `get = Self::f` | Editors read through `fn(&Self) -> T` or `fn(&Self) -> &T` |
/// | `set = Self::f` | Edits go through `fn(&mut Self, T)`, which may return a `Result` |
/// | `flatten` | The fields of this base count as the struct's own; a name that both have does not compile |
/// | `with = A` | The field is stored as the `Adapter` `A` says |
/// | `serde` | The field is stored through its serde traits |
/// | `unknown` | This `UnknownFields` keeps the fields that the struct lacks |
///
/// | On a type | Meaning |
/// | --- | --- |
/// | `was = "Old"`, `name = "X"` | As on a field; variants take these two as well |
/// | `after_load = Self::f` | `fn(&mut Self)` runs on each loaded value, and may return a `Result` |
/// | `implements(A, B)` | It can be listed, cast and loaded as `dyn A` and `dyn B` |
/// | `kind(K)` | Attaches the `Kind` `K` |
/// | `with = A`, `serde` | As on a field, for the whole type |
/// | `default` | Uses the `Default` of a generic type even though that has bounds of its own |
#[proc_macro_derive(Reflect, attributes(reflect))]
pub fn derive_reflect(input: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(input as syn::DeriveInput);
    derive::expand(&input).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Registers a function, or every non-private function of an `impl` block, as a reflected `Function`.
///
/// Parameters are reflected types or shared references to them, `&str` and slices included.
#[proc_macro_attribute]
pub fn export(arguments: TokenStream, item: TokenStream) -> TokenStream {
    syn::parse_macro_input!(arguments as syn::parse::Nothing);
    let item = syn::parse_macro_input!(item as syn::Item);
    let registered = export::expand(&item).unwrap_or_else(syn::Error::into_compile_error);
    quote::quote!(#item #registered).into()
}
