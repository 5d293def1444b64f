//! The types that cross the boundary, for both sides to compare.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericArgument, PathArguments, Type};

/// An expression of an `Item`: `name` with a footprint of each type, and of every type written in it.
pub(crate) fn item<'a>(name: &str, types: impl IntoIterator<Item = &'a Type>) -> TokenStream {
    let mut all = Vec::new();
    types.into_iter().for_each(|ty| collect(ty, &mut all));
    quote!(__hot::Item::new(#name, ::std::vec![#((&&__hot::Probe::<#all>::NEW).footprint()),*]))
}

fn collect<'a>(ty: &'a Type, all: &mut Vec<&'a Type>) {
    all.push(ty);
    let parts: Vec<&Type> = match ty {
        Type::Reference(it) => vec![&it.elem],
        Type::Ptr(it) => vec![&it.elem],
        Type::Slice(it) => vec![&it.elem],
        Type::Array(it) => vec![&it.elem],
        Type::Paren(it) => vec![&it.elem],
        Type::Group(it) => vec![&it.elem],
        Type::Tuple(it) => it.elems.iter().collect(),
        Type::Path(it) => it.path.segments.iter().flat_map(|it| arguments(&it.arguments)).collect(),
        _ => Vec::new(),
    };
    parts.into_iter().for_each(|part| collect(part, all));
}

fn arguments(arguments: &PathArguments) -> Vec<&Type> {
    let PathArguments::AngleBracketed(list) = arguments else { return Vec::new() };
    let types = list.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    types.collect()
}
