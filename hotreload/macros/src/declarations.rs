//! Hashes of the types that the crate being compiled declares. Rust tells nothing of the inside of a type
//! that is not reflected, but the shared crate is compiled again, and this with it, after any edit.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs};

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Item;

/// An expression of a slice of each type's name, its file and a hash of its declaration.
pub(crate) fn of_this_crate() -> TokenStream {
    let mut found = Vec::new();
    if let Some(root) = env::var_os("CARGO_MANIFEST_DIR") {
        in_folder(Path::new(&root), "src", &mut found);
    }
    quote!(&[#(#found),*])
}

fn in_folder(root: &Path, folder: &str, found: &mut Vec<TokenStream>) {
    for entry in fs::read_dir(root.join(folder)).into_iter().flatten().flatten() {
        let path = format!("{folder}/{}", entry.file_name().display());
        // The package's programs are no part of its library.
        if path == "src/main.rs" || path == "src/bin" {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            in_folder(root, &path, found);
        } else if path.ends_with(".rs")
            && let Ok(text) = fs::read_to_string(entry.path())
            && let Ok(file) = syn::parse_file(&text)
        {
            in_items(&file.items, "", &path, found);
        }
    }
}

fn in_items(items: &[Item], module: &str, file: &str, found: &mut Vec<TokenStream>) {
    for item in items {
        let name = match item {
            Item::Struct(it) => &it.ident,
            Item::Enum(it) => &it.ident,
            Item::Union(it) => &it.ident,
            Item::Type(it) => &it.ident,
            Item::Mod(syn::ItemMod { ident, content: Some((_, items)), .. }) => {
                in_items(items, &format!("{module}{ident}::"), file, found);
                continue;
            }
            _ => continue,
        };
        let mut hasher = DefaultHasher::new();
        hash(item.to_token_stream(), &mut hasher);
        let (name, hash) = (format!("{module}{name}"), hasher.finish());
        found.push(quote!((#name, #file, #hash)));
    }
}

/// Leaves out the attributes that cannot change a layout, such as doc comments and derives.
fn hash(tokens: TokenStream, hasher: &mut DefaultHasher) {
    let mut tokens = tokens.into_iter();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Punct(mark) if mark.as_char() == '#' => {
                let attribute = tokens.next().map(|it| it.to_string()).unwrap_or_default();
                let words = attribute.trim_start_matches(['[', ' ']);
                if words.starts_with("repr") || words.starts_with("cfg") {
                    attribute.hash(hasher);
                }
            }
            TokenTree::Group(group) => {
                format!("{:?}", group.delimiter()).hash(hasher);
                hash(group.stream(), hasher);
                "end".hash(hasher);
            }
            other => other.to_string().hash(hasher),
        }
    }
}
