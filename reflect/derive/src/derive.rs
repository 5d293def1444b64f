//! `#[derive(Reflect)]`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Generics, Ident, Member, Result, Type};

use crate::attributes::{self, Options, Place};
use crate::generics::bounds_and_arguments;

struct Field<'a> {
    member: Member,
    ty: &'a Type,
    name: String,
    options: Options,
}

struct Variant<'a> {
    ident: &'a Ident,
    name: String,
    options: Options,
    fields: Vec<Field<'a>>,
}

fn name_of(ident: &Ident, options: &Options) -> String {
    options.name.as_ref().map_or_else(|| ident.unraw().to_string(), syn::LitStr::value)
}

/// Refuses a name, present or former, that two fields or two variants share.
fn check_distinct<'a>(all: impl Iterator<Item = (&'a String, Span, &'a Options)>) -> Result<()> {
    let mut seen = Vec::new();
    for (name, span, options) in all {
        let former = options.former_names.iter().map(|former| (former.value(), former.span()));
        for (name, span) in former.chain([(name.clone(), span)]) {
            if seen.contains(&name) {
                return Err(Error::new(
                    span,
                    format!("the name `{name}` is used twice, so saved data would be ambiguous"),
                ));
            }
            seen.push(name);
        }
    }
    Ok(())
}

impl Field<'_> {
    fn is_listed(&self) -> bool {
        !["skip", "unknown", "flatten"].iter().any(|key| self.options.has(key))
    }
}

fn parse_fields<'a>(fields: &'a syn::Fields, place: &Place) -> Result<Vec<Field<'a>>> {
    let mut parsed: Vec<Field> = Vec::new();
    for (field, member) in fields.iter().zip(fields.members()) {
        let options = Options::parse(&field.attrs, place)?;
        let needs_name =
            ["name", "was", "flatten", "unknown"].iter().find_map(|key| options.span(key));
        let name = match (&field.ident, needs_name) {
            (Some(ident), _) => name_of(ident, &options),
            (None, Some(span)) => return Err(Error::new(span, "this option needs a named field")),
            (None, None) => parsed.iter().filter(|it| it.is_listed()).count().to_string(),
        };
        parsed.push(Field { member, ty: &field.ty, name, options });
    }
    let listed = parsed.iter().filter(|field| field.is_listed());
    check_distinct(listed.map(|field| (&field.name, field.member.span(), &field.options)))?;
    Ok(parsed)
}

fn parse_variants(data: &syn::DataEnum) -> Result<Vec<Variant<'_>>> {
    let mut variants = Vec::new();
    for syn::Variant { attrs, ident, fields, .. } in &data.variants {
        let options = Options::parse(attrs, &attributes::VARIANT)?;
        let fields = parse_fields(fields, &attributes::VARIANT_FIELD)?;
        variants.push(Variant { ident, name: name_of(ident, &options), options, fields });
    }
    check_distinct(variants.iter().map(|it| (&it.name, it.ident.span(), &it.options)))?;
    Ok(variants)
}

/// `Some(T::default)` if the type has `Default`.
fn probe(ty: impl ToTokens) -> TokenStream {
    quote!((&__reflect::Probe::<#ty>(::core::marker::PhantomData)).default_fn())
}

fn field(field: &Field, offset: TokenStream) -> TokenStream {
    let Field { ty, name, options, .. } = field;
    let Options { doc, former_names, .. } = options;
    let info = match &options.adapter {
        Some(adapter) => {
            quote_spanned!(ty.span()=> <__reflect::Adapted<#ty, #adapter> as jogak_reflect::Reflect>::type_info)
        }
        None if options.needs_reflect() => {
            quote_spanned!(ty.span()=> <#ty as jogak_reflect::Reflect>::type_info)
        }
        None => quote!(jogak_reflect::Type::of::<()>),
    };
    if options.has("flatten") {
        return quote!(.flatten::<#ty>(#offset));
    }

    let mut builder = quote!(__reflect::FieldBuilder::<Self, #ty>::new(#name, #offset, #info)
        .declared(#doc, &[#(#former_names),*]));
    let type_default = quote_spanned!(ty.span()=> <#ty as ::core::default::Default>::default);
    builder.extend(match &options.default {
        Some(syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. })) => {
            quote!(.default(|| #text.into()))
        }
        Some(value) => quote!(.default(|| #value)),
        None if options.has("default") => quote!(.default(#type_default)),
        None if options.has("skip") => quote!(.type_default(Some(#type_default))),
        None if options.adapter.is_some() => {
            let probe = probe(ty);
            quote!(.type_default(#probe))
        }
        None => quote!(),
    });
    builder.extend(options.range.iter().map(|range| quote!(.range(#range))));
    builder.extend(options.has("read_only").then(|| quote!(.read_only())));
    builder.extend(options.get.iter().map(|get| {
        quote_spanned!(get.span()=> .getter(|owner| __reflect::Owned::<#ty>::owned((#get)(owner))))
    }));
    builder.extend(options.set.iter().map(|set| quote!(.setter(#set))));
    let add = ["skip", "unknown"].into_iter().find(|key| options.has(key)).unwrap_or("field");
    let add = format_ident!("{add}");
    quote!(.#add(#builder))
}

fn record(fields: &[Field], offset: impl Fn(usize, &Field) -> TokenStream) -> TokenStream {
    let fields = fields.iter().enumerate().map(|(index, it)| field(it, offset(index, it)));
    quote!(__reflect::RecordBuilder::default() #(#fields)* .finish())
}

fn struct_shape(fields: &[Field]) -> TokenStream {
    let offset = |_, Field { member, .. }: &Field| quote!(::core::mem::offset_of!(Self, #member));
    let record = record(fields, offset);
    quote!(jogak_reflect::Shape::Struct(#record))
}

/// Lets the struct be flattened, and checks its own bases. For a generic struct the check runs when
/// an instance is compiled.
fn named_fields(input: &DeriveInput, fields: &[Field], bounds: &mut Generics) -> TokenStream {
    let private = quote!(jogak_reflect::__private);
    let listed = fields.iter().filter(|field| field.is_listed());
    let names = listed.map(|Field { name, options: Options { former_names, .. }, .. }| {
        quote!(#name #(, #former_names)*)
    });
    let bases =
        Vec::from_iter(fields.iter().filter(|it| it.options.has("flatten")).map(|it| it.ty));
    let (ident, mut generics) = (&input.ident, input.generics.clone());
    for base in bases.iter().filter(|_| !input.generics.params.is_empty()) {
        for generics in [&mut generics, bounds] {
            let bound = syn::parse_quote!(#base: #private::NamedFields);
            generics.make_where_clause().predicates.push(bound);
        }
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let base_names = bases.iter().map(|base| quote!(<#base as #private::NamedFields>::NAMES));
    let check = (!bases.is_empty() && generics.params.is_empty()).then(|| {
        quote_spanned!(ident.span()=> const _: () = <#ident as #private::NamedFields>::NAMES.check();)
    });
    quote! {
        #[automatically_derived]
        #[allow(deprecated, private_bounds, unused_qualifications)]
        impl #parameters #private::NamedFields for #ident #arguments #bounds {
            const NAMES: &'static #private::FieldNames =
                &#private::FieldNames(&[#(#names),*], &[#(#base_names),*]);
        }
        #check
    }
}

fn enum_shape(variants: &[Variant]) -> TokenStream {
    let (mut described, mut active, mut located) = (Vec::new(), Vec::new(), Vec::new());
    for (index, Variant { ident, name, options, fields }) in variants.iter().enumerate() {
        let Options { doc, former_names, .. } = options;
        let types = fields.iter().map(|field| field.ty);
        let payload = quote!((#(#types,)*));
        let record = record(fields, |index, _| {
            let index = syn::Index::from(index);
            quote!(::core::mem::offset_of!(#payload, #index))
        });
        let members = fields.iter().map(|field| &field.member);
        let positions = (0..fields.len()).map(syn::Index::from);
        described.push(quote!(jogak_reflect::Variant::new(
            #name, &[#(#former_names),*], #doc, #record,
            |_payload: #payload| Self::#ident { #(#members: _payload.#positions),* },
        )));
        active.push(quote!(Self::#ident { .. } => #index));
        for (index, Field { member, .. }) in fields.iter().filter(|it| it.is_listed()).enumerate() {
            located.push(quote!((Self::#ident { #member: __field, .. }, #index) => (&raw const *__field).cast()));
        }
    }
    quote!(jogak_reflect::Shape::Enum(jogak_reflect::EnumShape::new::<Self>(
        ::std::vec![#(#described),*],
        |__value| match *__value { #(#active,)* },
        |__value, __index| match (__value, __index) { #(#located,)* _ => ::core::unreachable!() },
    )))
}

fn check_supported(input: &DeriveInput) -> Result<()> {
    if let Some(lifetime) = input.generics.lifetimes().next() {
        return Err(Error::new(
            lifetime.span(),
            "a reflected type owns its data, so it cannot have a lifetime",
        ));
    }
    let is_packed = |list: &syn::MetaList| {
        list.path.is_ident("repr") && list.tokens.to_string().contains("packed")
    };
    match input.attrs.iter().find(|it| it.meta.require_list().is_ok_and(is_packed)) {
        Some(packed) => Err(Error::new_spanned(
            packed,
            "the fields of a packed struct cannot be borrowed, so it cannot be reflected",
        )),
        None => Ok(()),
    }
}

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    check_supported(input)?;
    let ident = &input.ident;
    let options = Options::parse(&input.attrs, &attributes::TYPE)?;
    if let Some(value) = &options.default {
        return Err(Error::new_spanned(value, "implement `Default` to give a type a default"));
    }
    let name = name_of(ident, &options);
    let (shape, fields) = match &input.data {
        _ if options.adapter.is_some() => (quote!(), Vec::new()),
        Data::Struct(data) => {
            let fields = parse_fields(&data.fields, &attributes::STRUCT_FIELD)?;
            (struct_shape(&fields), fields)
        }
        Data::Enum(data) => {
            let variants = parse_variants(data)?;
            (enum_shape(&variants), variants.into_iter().flat_map(|it| it.fields).collect())
        }
        Data::Union(data) => {
            return Err(Error::new(
                data.union_token.span,
                "a union does not know which field it holds; use an enum, or `#[reflect(with = ..)]`",
            ));
        }
    };

    let typed: Vec<_> = fields.iter().map(|field| (field.ty, &field.options)).collect();
    let (mut generics, argument_names) = bounds_and_arguments(input, &typed);
    let has_names =
        matches!(&input.data, Data::Struct(it) if !matches!(it.fields, syn::Fields::Unnamed(_)));
    let named_fields = (has_names && options.adapter.is_none())
        .then(|| named_fields(input, &fields, &mut generics));
    let bounds = &mut generics.make_where_clause().predicates;
    if options.has("default") {
        bounds.push(syn::parse_quote!(Self: ::core::default::Default));
    }
    let start = match &options.adapter {
        Some(adapter) => {
            bounds.push(syn::parse_quote!(#adapter: jogak_reflect::Adapter<Self>));
            quote!(__reflect::adapter_type::<Self, #adapter>(#name))
        }
        // The user's expressions stay outside the unsafe block.
        None => quote!(match #shape {
            __shape => unsafe { __reflect::TypeBuilder::<Self>::new(#name, __shape) }
        }),
    };

    let Options { doc, former_names, implements, kinds, after_load, .. } = &options;
    let (default, after_load) = (probe(quote!(Self)), after_load.iter());
    let casts = implements.iter().map(|name| quote_spanned!(name.span()=> |at| at));
    let build = quote!(|| {
        use jogak_reflect::__private as __reflect;
        use __reflect::{HasDefault as _, LacksDefault as _};
        let __type = #start;
        #(let __type = unsafe { __type.implements::<dyn #implements>(#casts) };)*
        __type
            .declared(::core::module_path!(), #doc, &[#(#former_names),*], || ::std::vec![#(#argument_names),*])
            .default(#default)
            #(.after_load(#after_load))*
            #(.kind::<#kinds>())*
            .finish()
    });
    let (body, registration) = if input.generics.params.is_empty() {
        let body = quote! {
            static __TYPE: ::std::sync::OnceLock<jogak_reflect::Type> = ::std::sync::OnceLock::new();
            __TYPE.get_or_init(#build)
        };
        let entry = quote!(jogak_reflect::__private::Linked::Type(<#ident as jogak_reflect::Reflect>::type_info));
        (body, quote!(jogak_reflect::__private::inventory::submit! { #entry }))
    } else {
        let check = fields.iter().any(|field| field.options.has("flatten")).then(
            || quote!(const { <Self as jogak_reflect::__private::NamedFields>::NAMES.check() };),
        );
        (quote!(#check jogak_reflect::__private::intern::<Self>(#build)), quote!())
    };
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        #[allow(deprecated, unused_parens, unused_qualifications, clippy::all, clippy::pedantic, clippy::restriction)]
        unsafe impl #parameters jogak_reflect::Reflect for #ident #arguments #bounds {
            #[inline]
            fn type_info() -> &'static jogak_reflect::Type {
                #body
            }
        }
        #registration
        #named_fields
    })
}
