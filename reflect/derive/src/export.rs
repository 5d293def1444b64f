//! `#[export]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Error, FnArg, ImplItem, Item, Pat, Result, Signature, Type, Visibility};

pub(crate) fn expand(item: &Item) -> Result<TokenStream> {
    match item {
        Item::Fn(function) => {
            let reflected = reflect(&function.sig, &function.attrs, false)?;
            Ok(quote!(jogak_reflect::__private::inventory::submit! {
                jogak_reflect::__private::Linked::Function(|| #reflected)
            }))
        }
        Item::Impl(block) if block.generics.params.is_empty() && block.trait_.is_none() => {
            let public = block.items.iter().filter_map(|item| match item {
                ImplItem::Fn(function) if !matches!(function.vis, Visibility::Inherited) => {
                    Some(function)
                }
                _ => None,
            });
            let owner = &block.self_ty;
            // A private trait lets the signature keep its `Self`.
            let register = |function: &syn::ImplItemFn| {
                let reflected = reflect(&function.sig, &function.attrs, true)?;
                let conditions = function.attrs.iter().filter(|it| it.path().is_ident("cfg"));
                Ok(quote!(#(#conditions)* const _: () = {
                    trait __Export {
                        fn __export() -> jogak_reflect::Function;
                    }
                    impl __Export for #owner {
                        fn __export() -> jogak_reflect::Function {
                            #reflected
                        }
                    }
                    jogak_reflect::__private::inventory::submit! {
                        jogak_reflect::__private::Linked::Function(<#owner as __Export>::__export)
                    }
                };))
            };
            public.map(register).collect()
        }
        _ => Err(Error::new_spanned(
            item,
            "`#[export]` goes on a function, or on an `impl` block that has no trait and no parameters",
        )),
    }
}

fn reflect(signature: &Signature, attributes: &[Attribute], in_impl: bool) -> Result<TokenStream> {
    if signature.generics.type_params().next().is_some() || signature.asyncness.is_some() {
        return Err(Error::new_spanned(
            signature,
            "an exported function cannot be generic or async",
        ));
    }
    let (mut names, mut parameters, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
    for (index, input) in signature.inputs.iter().enumerate() {
        let local = format_ident!("__argument{index}");
        let (ty, argument) = match input {
            FnArg::Receiver(receiver) if receiver.reference.is_some() => {
                (quote!(&mut Self), quote!(#local))
            }
            FnArg::Receiver(receiver) => {
                return Err(Error::new_spanned(
                    receiver,
                    "an exported method takes `&self` or `&mut self`",
                ));
            }
            FnArg::Typed(typed) => {
                names.push(match &*typed.pat {
                    Pat::Ident(pattern) => pattern.ident.unraw().to_string(),
                    _ => names.len().to_string(),
                });
                match &*typed.ty {
                    Type::Reference(it) if it.mutability.is_some() => {
                        return Err(Error::new_spanned(
                            it,
                            "arguments are copies, so a change to this one would be lost; return the new value",
                        ));
                    }
                    Type::Reference(it) => (owned(&it.elem), quote!(&#local)),
                    ty => (quote!(#ty), quote!(#local)),
                }
            }
        };
        parameters.push(quote!(#local: #ty));
        arguments.push(argument);
    }

    let ident = &signature.ident;
    let (name, doc) = (ident.unraw().to_string(), crate::attributes::doc(attributes));
    let path = if in_impl { quote!(Self::#ident) } else { quote!(#ident) };
    let returns_reference = matches!(&signature.output, syn::ReturnType::Type(_, ty) if matches!(**ty, Type::Reference(_)));
    let copy = returns_reference.then(|| quote!(.to_owned()));
    let closure = quote!(|#(#parameters),*| #path(#(#arguments),*) #copy);
    let function = match (signature.receiver(), in_impl) {
        (Some(_), _) => quote!(method(#name, #closure)),
        (None, true) => quote!(new(#name, #closure).owned_by::<Self>()),
        (None, false) => quote!(new(#name, #closure)),
    };
    Ok(
        quote!(jogak_reflect::Function::#function.declared(::core::module_path!(), #doc, &[#(#names),*])),
    )
}

fn owned(borrowed: &Type) -> TokenStream {
    match borrowed {
        Type::Slice(syn::TypeSlice { elem, .. }) => quote!(::std::vec::Vec<#elem>),
        Type::Path(it) if it.path.is_ident("str") => quote!(::std::string::String),
        other => other.to_token_stream(),
    }
}
