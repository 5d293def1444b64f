use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Error, Ident, Item, ItemStatic, ItemTrait, Result, StaticMutability};

use crate::calls::{Method, twin};
use crate::types;

#[derive(Default)]
struct Interface {
    code: TokenStream,
    library_trait: Option<Ident>,
    /// Expressions of `Item`s.
    items: Vec<TokenStream>,
    host_globals: Vec<TokenStream>,
    library_globals: Vec<TokenStream>,
}

pub(crate) fn expand(items: Vec<Item>) -> Result<TokenStream> {
    let mut interface = Interface::default();
    for item in items {
        match item {
            Item::Trait(item) => interface.add_trait(item)?,
            Item::Static(item) => interface.add_global(item)?,
            other => return Err(Error::new_spanned(other, "expected a trait or a static")),
        }
    }
    let Interface { code, library_trait, items, host_globals, library_globals } = interface;
    let missing = || Error::new(Span::call_site(), "an interface needs a `#[library]` trait");
    let library_trait = library_trait.ok_or_else(missing)?;
    let declarations = crate::declarations::of_this_crate();
    Ok(quote! {
        #code

        impl ::jogak_hotreload::Interface for dyn #library_trait {
            fn describe() -> ::jogak_hotreload::__private::Description {
                use ::jogak_hotreload::__private::{self as __hot, probes::*};
                __hot::Description {
                    identity: (&&__hot::Probe::<Self>::NEW).footprint(),
                    items: ::std::vec![#(#items),*],
                    declarations: #declarations,
                    host_globals: ::std::vec![#(#host_globals),*],
                    library_globals: ::std::vec![#(#library_globals),*],
                }
            }
        }
    })
}

impl Interface {
    fn add_trait(&mut self, mut item: ItemTrait) -> Result<()> {
        let (is_host, owner) = take_owner(&mut item.attrs, &item.ident)?;
        let (visibility, name) = (&item.vis, &item.ident);
        let methods = Method::all(&item, is_host)?;
        self.items.extend(methods.iter().map(|method| method.item(name)));
        self.code.extend([item.to_token_stream(), twin(&item, &methods, is_host)]);
        if !is_host {
            return match self.library_trait.replace(name.clone()) {
                None => Ok(()),
                Some(_) => Err(Error::new_spanned(name, "there is one `#[library]` trait already")),
            };
        }

        let unnamed = |_| Error::new_spanned(&owner, "name the service: `#[host(NAME)]`");
        let service: Ident = owner.parse_args().map_err(unnamed)?;
        let relays = methods.iter().map(|method| method.relay(&service));
        let doc = format!("The host's [`{name}`].");
        self.code.extend(quote! {
            #[doc = #doc]
            #visibility static #service: ::jogak_hotreload::Service<dyn #name> = {
                use ::jogak_hotreload::__private as __hot;
                struct __Relay;
                impl #name for __Relay { #(#relays)* }
                __hot::service(|| &__Relay)
            };
        });
        self.items.push(types::item(&format!("#[host({service})] trait {name}"), []));
        self.host_globals.push(quote!(__hot::service_global(&#service)));
        Ok(())
    }

    fn add_global(&mut self, mut item: ItemStatic) -> Result<()> {
        let (is_host, _) = take_owner(&mut item.attrs, &item.ident)?;
        let ItemStatic { attrs, vis, ident, ty, expr, .. } = &item;
        if !matches!(item.mutability, StaticMutability::None) {
            return Err(Error::new_spanned(ident, "use an atomic or a lock in place of `mut`"));
        }
        self.code.extend(quote! {
            #(#attrs)*
            #vis static #ident: ::jogak_hotreload::Global<#ty> =
                ::jogak_hotreload::__private::global(#expr);
        });
        let (owner, globals) = match is_host {
            true => ("host", &mut self.host_globals),
            false => ("library", &mut self.library_globals),
        };
        globals.push(quote!(&#ident));
        self.items.push(types::item(&format!("#[{owner}] static {ident}"), [&**ty]));
        Ok(())
    }
}

/// Removes the attribute that names an item's owner, and tells whether that is the host.
fn take_owner(attributes: &mut Vec<Attribute>, name: &Ident) -> Result<(bool, Attribute)> {
    let is_owner = |it: &Attribute| it.path().is_ident("host") || it.path().is_ident("library");
    let ownerless = || Error::new_spanned(name, "say who owns this: `#[host]` or `#[library]`");
    let owner = attributes.remove(attributes.iter().position(is_owner).ok_or_else(ownerless)?);
    Ok((owner.path().is_ident("host"), owner))
}
