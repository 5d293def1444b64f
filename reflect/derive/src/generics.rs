//! The bounds and the name of a generic type.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{DeriveInput, GenericParam, Generics, Type, parse_quote};

use crate::attributes::Options;

/// The identifiers in a type, outside any `PhantomData`.
fn identifiers(tokens: TokenStream, found: &mut Vec<Ident>) {
    let mut phantom_depth = None;
    for token in tokens {
        match (token, &mut phantom_depth) {
            (TokenTree::Punct(mark), Some(depth)) => match mark.as_char() {
                '<' => *depth += 1,
                '>' if *depth == 1 => phantom_depth = None,
                '>' => *depth -= 1,
                _ => {}
            },
            (TokenTree::Ident(ident), None) if ident == "PhantomData" => phantom_depth = Some(0),
            (TokenTree::Ident(ident), None) => found.push(ident),
            (TokenTree::Group(group), None) => identifiers(group.stream(), found),
            _ => {}
        }
    }
}

/// The generics of the `impl`, and expressions for the names of the type's arguments.
///
/// Parameters are bounded rather than field types, which would loop on recursive types. Maps, sets
/// and associated types need more than that, and are bounded themselves.
pub(crate) fn bounds_and_arguments(
    input: &DeriveInput,
    fields: &[(&Type, &Options)],
) -> (Generics, Vec<TokenStream>) {
    let mut generics = input.generics.clone();
    if generics.params.is_empty() {
        return (generics, Vec::new());
    }
    let parameters: Vec<_> = input.generics.type_params().map(|it| &it.ident).collect();
    let bounds = &mut generics.make_where_clause().predicates;
    bounds.push(parse_quote!(Self: Send + Sync + 'static));
    let mut reflected = Vec::new();
    for &(ty, options) in fields {
        let mut words = Vec::new();
        identifiers(ty.to_token_stream(), &mut words);
        let is_recursive = words.iter().any(|word| *word == input.ident || word == "Self");
        let is_keyed =
            |word: &Ident| ["Map", "Set", "Heap"].iter().any(|end| word.to_string().ends_with(end));
        let is_associated = matches!(ty, Type::Path(it) if it.qself.is_some()
            || it.path.segments.len() > 1 && parameters.contains(&&it.path.segments[0].ident));

        if let Some(adapter) = &options.adapter {
            bounds.push(parse_quote!(#adapter: jogak_reflect::Adapter<#ty>));
            bounds.push(parse_quote!(#ty: Send + Sync + 'static));
        } else if options.needs_reflect() {
            if !is_recursive && (is_associated || words.iter().any(is_keyed)) {
                bounds.push(parse_quote!(#ty: jogak_reflect::Reflect));
            }
            reflected.extend(words.into_iter().filter(|_| !is_associated));
        }
        if options.default.is_none() && (options.has("skip") || options.has("default")) {
            bounds.push(parse_quote!(#ty: ::core::default::Default));
        }
    }

    let mut arguments = Vec::new();
    for parameter in &input.generics.params {
        arguments.push(match parameter {
            GenericParam::Type(syn::TypeParam { ident, .. }) if reflected.contains(ident) => {
                bounds.push(parse_quote!(#ident: jogak_reflect::Reflect));
                quote!(jogak_reflect::Type::of::<#ident>().to_string())
            }
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                bounds.push(parse_quote!(#ident: Send + Sync + 'static));
                quote!(jogak_reflect::__private::short_name::<#ident>())
            }
            GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(#ident.to_string()),
            GenericParam::Lifetime(_) => continue,
        });
    }
    (generics, arguments)
}
