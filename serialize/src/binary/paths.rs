//! The table in which a save holds each asset path once.

use hashbrown::HashMap;
use jogak_reflect::AssetPath;

use super::put_text;

/// So many paths are searched faster than a hash table is made.
const FEW: usize = 4;

#[derive(Default)]
pub(super) struct PathTable {
    paths: Vec<AssetPath>,
    /// Indices into `paths`, once there are more than [`FEW`].
    by_text: Option<HashMap<AssetPath, usize>>,
    /// A sparse cache of the addresses of `paths`, which they keep from being reused. Loaded
    /// paths share their text, so most are found here without being read.
    by_address: Vec<(usize, usize)>,
}

impl PathTable {
    #[inline(always)]
    pub(super) fn index(&mut self, path: &AssetPath) -> usize {
        match self.by_address.get(self.slot(path)) {
            Some(&(address, index)) if address == path.as_ptr().addr() => index,
            _ => self.index_by_text(path),
        }
    }

    #[inline(always)]
    fn slot(&self, path: &AssetPath) -> usize {
        let hash = (path.as_ptr().addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
        hash as usize & self.by_address.len().wrapping_sub(1)
    }

    #[inline(never)]
    fn index_by_text(&mut self, path: &AssetPath) -> usize {
        let found = match &self.by_text {
            None => self.paths.iter().zip(0..).find(|&(known, _)| known == path),
            Some(map) => map.get_key_value(path).map(|(known, &index)| (known, index)),
        };
        let Some((known, index)) = found else { return self.add(path) };
        if known.as_ptr() == path.as_ptr() {
            self.remember_address(path, index);
        }
        index
    }

    fn add(&mut self, path: &AssetPath) -> usize {
        self.paths.push(path.clone());
        if self.paths.len() > FEW {
            let map = self.by_text.get_or_insert_default();
            let known = map.len();
            map.extend(self.paths[known..].iter().cloned().zip(known..));
        }
        self.paths.len() - 1
    }

    #[inline(never)]
    fn remember_address(&mut self, path: &AssetPath, index: usize) {
        let slots = (16 * self.paths.len()).next_power_of_two().min(1 << 16);
        if self.by_address.len() < slots {
            self.by_address = vec![(0, 0); slots];
        }
        let slot = self.slot(path);
        self.by_address[slot] = (path.as_ptr().addr(), index);
    }

    /// Appends the table as a file has it.
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        self.paths.iter().for_each(|path| put_text(out, path));
    }
}
