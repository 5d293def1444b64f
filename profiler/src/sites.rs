//! Names, each stored once and known by a number.

use std::hash::BuildHasher;
use std::sync::Arc;

use crate::hash::QuickMap;

/// A function, a scope, a counter or a thread.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    /// A function's name is its demangled path.
    pub name: String,
    /// Empty where there is none.
    pub file: String,
    /// 0 where there is none.
    pub line: u32,
}

/// Stands for every name past [`MAX_SITES`].
pub(crate) const OTHER_NAMES: u32 = 0;
/// The root of the calls that found no room in the tree.
pub(crate) const OTHER_PATHS: u32 = 1;
const MAX_SITES: usize = 1 << 18;
/// Longer names are cut.
const MAX_NAME_BYTES: usize = 1024;

/// Clones share their data until one of them gains a name, so a capture copies no text.
#[derive(Clone, Debug)]
pub(crate) struct Sites(Arc<Names>);

#[derive(Clone, Debug, Default)]
struct Names {
    list: Vec<Site>,
    /// Keyed by the hash of a site's identity. Should two collide, the later takes the next key.
    by_hash: QuickMap<u64, u32>,
}

impl Default for Sites {
    fn default() -> Self {
        let mut sites = Self(Arc::default());
        sites.intern("(other names)", "", 0);
        sites.intern("(other call paths)", "", 0);
        sites
    }
}

/// A function that moved within its file between two loads of a library stays one site. Only
/// closures, which share a name, are told apart by line.
fn identity<'a>(
    name: &'a str,
    file: &'a str,
    line: u32,
) -> (&'a str, Option<&'a str>, Option<u32>) {
    // An empty `String` points to no memory, which makes glibc's AVX-512 comparison very slow.
    (
        name,
        Some(file).filter(|file| !file.is_empty()),
        name.ends_with("{{closure}}").then_some(line),
    )
}

impl Sites {
    pub(crate) fn list(&self) -> &[Site] {
        &self.0.list
    }

    pub(crate) fn intern(&mut self, name: &str, file: &str, line: u32) -> u32 {
        let [name, file] = [name, file].map(|it| &it[..it.floor_char_boundary(MAX_NAME_BYTES)]);
        let wanted = identity(name, file, line);
        let mut key = self.0.by_hash.hasher().hash_one(wanted);
        while let Some(&id) = self.0.by_hash.get(&key) {
            let site = &self.0.list[id as usize];
            if identity(&site.name, &site.file, site.line) == wanted {
                return id;
            }
            key = key.wrapping_add(1);
        }
        if self.0.list.len() >= MAX_SITES {
            return OTHER_NAMES;
        }
        let Names { list, by_hash } = Arc::make_mut(&mut self.0);
        by_hash.insert(key, list.len() as u32);
        list.push(Site { name: name.into(), file: file.into(), line });
        list.len() as u32 - 1
    }

    /// Interns all of `other`'s sites, and gives the number here of each.
    pub(crate) fn adopt(&mut self, other: &Self) -> Vec<u32> {
        let numbers = other.list().iter().zip(0..);
        if Arc::ptr_eq(&self.0, &other.0) {
            return numbers.map(|(_, id)| id).collect();
        }
        let adopt = |(site, id): (&Site, u32)| match self.list().get(id as usize) {
            Some(same) if same == site => id,
            _ => self.intern(&site.name, &site.file, site.line),
        };
        numbers.map(adopt).collect()
    }
}
