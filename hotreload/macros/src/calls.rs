//! The twin of a trait, whose methods catch panics on the side that implements them: a panic that
//! is caught by the other side's copy of the standard library aborts the process.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{
    Attribute, Error, FnArg, Ident, ItemTrait, Pat, Receiver, Result, ReturnType, TraitItem, Type,
    parse_quote,
};

use crate::types;

pub(crate) struct Method<'a> {
    attributes: &'a [Attribute],
    name: &'a Ident,
    receiver: &'a Receiver,
    parameters: Vec<Ident>,
    types: Vec<&'a Type>,
    output: Type,
}

impl<'a> Method<'a> {
    pub(crate) fn all(owner: &'a ItemTrait, is_host: bool) -> Result<Vec<Self>> {
        if !owner.generics.params.is_empty() || !owner.supertraits.is_empty() {
            let message = "an interface's trait has no parameters and no supertraits";
            return Err(Error::new_spanned(&owner.ident, message));
        }
        owner.items.iter().map(|item| Self::new(item, is_host)).collect()
    }

    fn new(item: &'a TraitItem, is_host: bool) -> Result<Self> {
        let TraitItem::Fn(method) = item else {
            return Err(Error::new_spanned(item, "an interface's trait has only methods"));
        };
        let signature = &method.sig;
        let refuse = |message| Error::new_spanned(&signature.ident, message);
        let receiver = signature.receiver().filter(|receiver| receiver.reference.is_some());
        let receiver =
            receiver.ok_or_else(|| refuse("this method needs `&self` or `&mut self`"))?;
        if is_host && receiver.mutability.is_some() {
            return Err(refuse("a host's method takes `&self`, since any thread may call it"));
        }
        let is_special = signature.asyncness.is_some() || signature.unsafety.is_some();
        if is_special || !signature.generics.params.is_empty() {
            return Err(refuse("this method cannot be generic, async or unsafe"));
        }
        if method.attrs.iter().any(|attribute| attribute.path().is_ident("cfg")) {
            return Err(refuse("this method cannot be conditional"));
        }
        let typed = signature.inputs.iter().enumerate().filter_map(|(index, input)| {
            let FnArg::Typed(typed) = input else { return None };
            let name = match &*typed.pat {
                Pat::Ident(pattern) => pattern.ident.clone(),
                _ => format_ident!("argument_{index}"),
            };
            Some((name, &*typed.ty))
        });
        let (parameters, types) = typed.unzip();
        let output = match &signature.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, ty) => (**ty).clone(),
        };
        let (attributes, name) = (&method.attrs, &signature.ident);
        Ok(Self { attributes, name, receiver, parameters, types, output })
    }

    /// What both sides must agree on.
    pub(crate) fn item(&self, owner: &Ident) -> TokenStream {
        let receiver = if self.receiver.mutability.is_some() { "&mut self" } else { "&self" };
        let name = format!("{owner}::{}({receiver}{})", self.name, ", _".repeat(self.types.len()));
        types::item(&name, self.types.iter().copied().chain([&self.output]))
    }

    fn guarded_signature(&self) -> TokenStream {
        let Self { name, receiver, parameters, types, output, .. } = self;
        quote! {
            fn #name(#receiver #(, #parameters: #types)*)
                -> ::core::result::Result<#output, ::jogak_hotreload::Panic>
        }
    }

    /// The method that calls `service`, and raises its panic again on the caller's side.
    pub(crate) fn relay(&self, service: &Ident) -> TokenStream {
        let Self { name, receiver, parameters, types, output, .. } = self;
        quote! {
            fn #name(#receiver #(, #parameters: #types)*) -> #output {
                __hot::raise(__hot::provider(&#service).#name(#(#parameters),*))
            }
        }
    }
}

/// Declares the twin of `owner`, and implements it for whatever implements `owner` and `bounds`.
pub(crate) fn twin(owner: &ItemTrait, methods: &[Method], is_host: bool) -> TokenStream {
    let (visibility, name) = (&owner.vis, &owner.ident);
    let twin = format_ident!("{name}Calls");
    let (doc, supertraits, bounds) = if is_host {
        let shareable = quote!(::core::marker::Send + ::core::marker::Sync + 'static);
        (quote!(#[doc(hidden)]), shareable.clone(), shareable)
    } else {
        let doc = format!("[`{name}`] as a host calls it: a panic comes back as an error.");
        let holder = quote!(::jogak_hotreload::__private::HoldsState);
        (quote!(#[doc = #doc]), holder, quote!(::jogak_hotreload::jogak_reflect::Reflect))
    };
    let declarations = methods.iter().map(|method| {
        let docs = method.attributes.iter().filter(|it| it.path().is_ident("doc"));
        let signature = method.guarded_signature();
        quote!(#(#docs)* #signature;)
    });
    let definitions = methods.iter().map(|method| {
        let Method { name: function, parameters, receiver, .. } = method;
        let Receiver { mutability, self_token, .. } = receiver;
        let signature = method.guarded_signature();
        quote! {
            #signature {
                let __inner = &#mutability #self_token.0;
                __hot::call(move || #name::#function(__inner #(, #parameters)*))
            }
        }
    });
    quote! {
        #doc
        #[allow(clippy::too_many_arguments)]
        #visibility trait #twin: #supertraits { #(#declarations)* }

        const _: () = {
            use ::jogak_hotreload::__private as __hot;

            impl<__T: #name + #bounds> #twin for __hot::Guarded<__T> { #(#definitions)* }

            impl __hot::HasCalls for dyn #name {
                type Calls = dyn #twin;
            }

            impl<__T: #name + #bounds> ::jogak_hotreload::ImplementedBy<__T> for dyn #name {
                fn guard(inner: __T) -> ::std::boxed::Box<dyn #twin> {
                    ::std::boxed::Box::new(__hot::Guarded(inner))
                }
            }
        };
    }
}
