//! Parsing `#[reflect(..)]` and doc comments.

use proc_macro2::Span;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, ExprLit, Lit, LitStr, Meta, Result, Token, Type, parse_quote};

/// What attributes stand on, with the options allowed there.
pub(crate) struct Place(&'static str, &'static [&'static str]);

pub(crate) const TYPE: Place = Place(
    "a type",
    &["was", "name", "after_load", "implements", "kind", "with", "serde", "default"],
);
pub(crate) const VARIANT: Place = Place("a variant", &["was", "name"]);
pub(crate) const VARIANT_FIELD: Place = Place(
    "a variant's field",
    &["was", "name", "default", "skip", "range", "read_only", "with", "serde"],
);
pub(crate) const STRUCT_FIELD: Place = Place(
    "a field",
    &[
        "was",
        "name",
        "default",
        "skip",
        "range",
        "read_only",
        "get",
        "set",
        "flatten",
        "with",
        "serde",
        "unknown",
    ],
);

#[derive(Default)]
pub(crate) struct Options {
    pub(crate) doc: String,
    pub(crate) name: Option<LitStr>,
    pub(crate) former_names: Vec<LitStr>,
    pub(crate) default: Option<Expr>,
    pub(crate) range: Option<Expr>,
    pub(crate) get: Option<Expr>,
    pub(crate) set: Option<Expr>,
    pub(crate) after_load: Option<Expr>,
    pub(crate) adapter: Option<Type>,
    pub(crate) implements: Vec<Type>,
    pub(crate) kinds: Vec<Type>,
    given: Vec<(String, Span)>,
}

impl Options {
    pub(crate) fn parse(attributes: &[Attribute], Place(place, allowed): &Place) -> Result<Self> {
        let mut options = Self { doc: doc(attributes), ..Self::default() };
        for attribute in attributes.iter().filter(|it| it.path().is_ident("reflect")) {
            attribute.parse_nested_meta(|meta| {
                let key = meta.path.require_ident()?.to_string();
                if !allowed.contains(&&*key) {
                    let allowed = allowed.join("`, `");
                    return Err(
                        meta.error(format!("{place} has no option `{key}`; it takes `{allowed}`"))
                    );
                }
                if options.has(&key) && !["was", "implements", "kind"].contains(&&*key) {
                    return Err(meta.error(format!("`{key}` is given twice")));
                }
                let types = || {
                    let list;
                    syn::parenthesized!(list in meta.input);
                    Punctuated::<Type, Token![,]>::parse_terminated(&list)
                };
                let code = || match meta.value()?.parse()? {
                    Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Err(Error::new(
                        text.span(),
                        format!("write it without quotes: `{key} = {}`", text.value()),
                    )),
                    code => Ok(Some(code)),
                };
                match &*key {
                    "name" => options.name = Some(name(meta.value()?.parse()?)?),
                    "was" => options.former_names.push(name(meta.value()?.parse()?)?),
                    "default" if meta.input.peek(Token![=]) => {
                        options.default = Some(meta.value()?.parse()?)
                    }
                    "range" => options.range = code()?,
                    "get" => options.get = code()?,
                    "set" => options.set = code()?,
                    "after_load" => options.after_load = code()?,
                    "with" => options.adapter = Some(meta.value()?.parse()?),
                    "serde" => {
                        options.adapter = Some(parse_quote!(jogak_reflect::__private::ViaSerde))
                    }
                    "implements" => options.implements.extend(types()?),
                    "kind" => options.kinds.extend(types()?),
                    _ => {}
                }
                options.given.push((key, meta.path.span()));
                Ok(())
            })?;
        }
        options.excludes("skip", |other| other != "default")?;
        options.excludes("flatten", |_| true)?;
        options.excludes("unknown", |_| true)?;
        options.excludes("serde", |other| other == "with")?;
        options.excludes("read_only", |other| other == "set")?;
        Ok(options)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.span(key).is_some()
    }

    pub(crate) fn span(&self, key: &str) -> Option<Span> {
        self.given.iter().find(|(given, _)| given == key).map(|&(_, span)| span)
    }

    /// Whether the field's own type has to be reflected.
    pub(crate) fn needs_reflect(&self) -> bool {
        !self.has("skip") && !self.has("unknown") && self.adapter.is_none()
    }

    fn excludes(&self, key: &str, clashes: fn(&str) -> bool) -> Result<()> {
        match self.given.iter().find(|(other, _)| other != key && clashes(other)) {
            Some((other, span)) if self.has(key) => {
                Err(Error::new(*span, format!("`{other}` cannot be combined with `{key}`")))
            }
            _ => Ok(()),
        }
    }
}

fn name(text: LitStr) -> Result<LitStr> {
    if text.value().is_empty() || text.value().contains("::") {
        return Err(Error::new(text.span(), "give a plain name, without a module"));
    }
    Ok(text)
}

pub(crate) fn doc(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    };
    attributes.iter().filter_map(line).collect::<Vec<_>>().join("\n")
}
