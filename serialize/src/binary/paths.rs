//! The table in which a save holds each asset path once.

use hashbrown::HashMap;
use jogak_reflect::AssetPath;

use super::put_text;

#[derive(Default)]
pub(super) struct PathTable {
    pub(super) bytes: Vec<u8>,
    by_text: HashMap<AssetPath, usize>,
    /// A sparse cache of the addresses of the keys above, which they keep from being reused. Loaded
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
        let Some((key, &index)) = self.by_text.get_key_value(path) else {
            let index = self.by_text.len();
            put_text(&mut self.bytes, path);
            self.by_text.insert(path.clone(), index);
            return index;
        };
        if key.as_ptr() == path.as_ptr() {
            let slots = (16 * self.by_text.len()).next_power_of_two().min(1 << 16);
            if self.by_address.len() < slots {
                self.by_address = vec![(0, 0); slots];
            }
            let slot = self.slot(path);
            self.by_address[slot] = (path.as_ptr().addr(), index);
        }
        index
    }
}
