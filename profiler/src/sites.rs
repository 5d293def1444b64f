//! Names, each stored once and known by a number.

use std::collections::HashMap;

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

#[derive(Clone, Debug)]
pub(crate) struct Sites {
    pub(crate) list: Vec<Site>,
    by_name: HashMap<String, Vec<u32>>,
}

impl Default for Sites {
    fn default() -> Self {
        let mut sites = Self { list: Vec::new(), by_name: HashMap::new() };
        sites.intern("(other names)", "", 0);
        sites.intern("(other call paths)", "", 0);
        sites
    }
}

impl Sites {
    /// A function that moved within its file between two loads of a library stays one site. Only
    /// closures, which share a name, are told apart by line.
    pub(crate) fn intern(&mut self, name: &str, file: &str, line: u32) -> u32 {
        let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
        let same = |id: &&u32| {
            let site = &self.list[**id as usize];
            site.file == file && (site.line == line || !name.ends_with("{{closure}}"))
        };
        if let Some(&id) = self.by_name.get(name).and_then(|ids| ids.iter().find(same)) {
            return id;
        }
        if self.list.len() >= MAX_SITES {
            return OTHER_NAMES;
        }
        let id = self.list.len() as u32;
        self.list.push(Site { name: name.into(), file: file.into(), line });
        self.by_name.entry(name.into()).or_default().push(id);
        id
    }
}
