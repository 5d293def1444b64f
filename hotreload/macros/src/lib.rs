#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod calls;
mod declarations;
mod interface;
mod types;

use proc_macro::TokenStream;

/// Declares all that a host and its library share. It belongs in a crate that both depend on.
///
/// | Item | Meaning |
/// | --- | --- |
/// | `#[library] trait Game { .. }` | The library's state implements it. The host calls it through a `Hot<dyn Game>`, as the generated trait `GameCalls` shows. There is exactly one. |
/// | `#[host(AUDIO)] trait Audio { .. }` | The host implements it and hands it to the `Service` named `AUDIO`, which any code in the library may call. |
/// | `#[host] static A: T = ..;` | A `Global` that lives in the host, and keeps its value through swaps. |
/// | `#[library] static B: T = ..;` | A `Global` that lives in the running library, and starts afresh with each. |
///
/// Methods take `&self` or, in the library's trait, `&mut self`. They are not generic.
#[proc_macro]
pub fn interface(input: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(input as syn::File);
    interface::expand(input.items).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// The features of the crate being compiled, as an array. Cargo tells only the compiler, in whose
/// process this runs.
#[doc(hidden)]
#[proc_macro]
pub fn features(_: TokenStream) -> TokenStream {
    let arguments = std::env::args_os().filter_map(|argument| argument.into_string().ok());
    let arguments = arguments.flat_map(|argument| match argument.strip_prefix('@') {
        Some(file) => {
            std::fs::read_to_string(file).unwrap_or_default().lines().map(Into::into).collect()
        }
        None => vec![argument],
    });
    let features = arguments
        .filter_map(|it| Some(it.strip_prefix("feature=\"")?.strip_suffix('"')?.to_owned()));
    quote::quote!([#(#features),*]).into()
}
