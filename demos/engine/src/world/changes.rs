//! What has changed, so that an idle frame costs the same in any world.

use jogak_reflect::{AssetPath, Guid, Type};

use super::World;
use crate::{Actor, Error, Info, Prefab, Transform};

const ALONE: usize = 0;
const WITH_SUBTREE: usize = 1;

/// What happened between two calls of [`World::take_changes`].
#[derive(Debug, Default)]
pub struct Changes {
    /// The actors that were despawned. Handle them first, as a GUID may be in use again.
    pub removed: Vec<(Actor, Guid)>,
    /// The living actors that were made, lent for change, or moved or switched with a parent.
    pub actors: Vec<Actor>,
    /// Whether any actor was removed or given another place in the hierarchy.
    pub restructured: bool,
    /// The files that were read, and have been written since.
    pub assets: Vec<AssetPath>,
    /// Why prefabs are empty or out of date.
    pub problems: Vec<Error>,
}

#[derive(Default)]
pub(super) struct Log {
    noted: [Vec<Actor>; 2],
    pub(super) removed: Vec<(Actor, Guid)>,
    pub(super) restructured: bool,
}

impl World {
    /// Notes that an actor's component of this type may change.
    pub(crate) fn note(&mut self, actor: Actor, ty: &Type) {
        if !self.contains(actor) {
            return;
        }
        if ty.is::<Prefab>() {
            self.prefabs.pending.push(actor);
        }
        let reach = if ty.is::<Transform>() || ty.is::<Info>() { WITH_SUBTREE } else { ALONE };
        if !std::mem::replace(&mut self.tree[actor].noted[reach], true) {
            self.log.noted[reach].push(actor);
        }
    }

    /// Reloads what has been saved, and replaces `changes`. Call it once a frame or a step, and show
    /// the result to everything that mirrors the world.
    pub fn take_changes(&mut self, changes: &mut Changes) {
        changes.assets = self.assets.poll();
        self.reload_prefabs(&changes.assets);
        self.expand_prefabs();
        self.reload_characters(&changes.assets);

        let Self { log, tree, store, .. } = self;
        let [alone, tops] = &mut log.noted;
        alone.retain(|&actor| store.contains(actor));
        tops.retain(|&actor| store.contains(actor));
        changes.actors.clear();
        for &top in &*tops {
            if !tree.lineage(top).skip(1).any(|above| tree[above].noted[WITH_SUBTREE]) {
                changes.actors.extend(tree.subtree(top));
            }
        }
        changes.actors.iter().for_each(|&actor| tree[actor].noted = [false; 2]);
        let is_left = |&actor: &Actor| std::mem::take(&mut tree[actor].noted[ALONE]);
        changes.actors.extend(alone.drain(..).filter(is_left));
        tops.clear();

        changes.removed.clear();
        changes.removed.append(&mut log.removed);
        changes.restructured = std::mem::take(&mut log.restructured);
        changes.problems = std::mem::take(&mut self.prefabs.problems);
        let posed = changes.actors.iter().map(|&actor| self.pose_character(actor));
        changes.problems.extend(posed.filter_map(Result::err));
    }
}
