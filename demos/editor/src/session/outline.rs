//! The outliner's rows. The list is made again only when the hierarchy or the search changes, and
//! only the rows in view are read.

use std::collections::HashSet;
use std::ops::Range;

use jogak_engine::{Actor, Component, Guid, Info, Transform, World};

use crate::messages::{Row, Rows};

/// Rows beyond those in view, so that scrolling need not wait for the game thread.
const MARGIN: usize = 32;

#[derive(Default)]
pub(super) struct Outline {
    pub(super) in_view: Range<usize>,
    /// An actor to unfold the way to, and scroll to.
    pub(super) to_reveal: Option<Guid>,
    pub(super) is_current: bool,
    open: HashSet<Guid>,
    /// In lower case.
    search: String,
    actors: Vec<Actor>,
    reveal: (u64, usize),
}

impl Outline {
    /// Opens or closes a row, or with `None`, turns it the other way.
    pub(super) fn fold(&mut self, actor: Guid, open: Option<bool>) {
        let was_open = self.open.remove(&actor);
        self.open.extend(open.unwrap_or(!was_open).then_some(actor));
        self.is_current &= self.open.contains(&actor) == was_open;
    }

    pub(super) fn search(&mut self, text: &str) {
        (self.search, self.is_current) = (text.trim().to_lowercase(), false);
    }

    /// An edit may have changed what a search finds.
    pub(super) fn note_edit(&mut self) {
        self.is_current &= self.search.is_empty();
    }

    pub(super) fn rows(
        &mut self,
        world: &World,
        selection: &[Guid],
        gathered: &HashSet<Guid>,
    ) -> Rows {
        let revealed = self.to_reveal.and_then(|guid| world.find(guid));
        for above in revealed.into_iter().flat_map(|actor| world.lineage(actor).skip(1)) {
            self.fold(world.guid(above), Some(true));
        }
        if !std::mem::replace(&mut self.is_current, true) {
            self.actors.clear();
            if self.search.is_empty() { self.list(world, None) } else { self.find(world) }
        }
        let total = self.actors.len();
        let clipped = |range: &Range<usize>| range.start.min(total)..range.end.min(total);
        if let Some(actor) = revealed {
            self.to_reveal = None;
            let row = || self.actors.iter().position(|&other| other == actor);
            let is_seen =
                self.actors.get(clipped(&self.in_view)).is_some_and(|it| it.contains(&actor));
            if let Some(row) = (!is_seen).then(row).flatten() {
                self.reveal = (self.reveal.0 + 1, row);
            }
        }

        let is_tree = self.search.is_empty();
        let row = |&actor: &Actor| {
            let guid = world.guid(actor);
            let has_children = is_tree && own_children(world, Some(actor)).next().is_some();
            Row {
                guid,
                parent: world.parent(actor).map(|parent| world.guid(parent)),
                name: world.get::<Info>(actor).map(|info| info.name.clone()).unwrap_or_default(),
                depth: if is_tree { world.lineage(actor).skip(1).count() } else { 0 },
                open: has_children.then(|| self.open.contains(&guid)),
                active: world.is_active(actor),
                selected: selection.contains(&guid),
                gathered: gathered.contains(&guid),
            }
        };
        let Range { start, end } = self.in_view;
        let sent = clipped(&(start.saturating_sub(MARGIN)..end.saturating_add(MARGIN)));
        let (first, rows) = (sent.start, self.actors.get(sent).into_iter().flatten().map(row));
        Rows { total, first, rows: rows.collect(), reveal: self.reveal }
    }

    fn list(&mut self, world: &World, parent: Option<Actor>) {
        for actor in own_children(world, parent) {
            self.actors.push(actor);
            if world.children(Some(actor)).next().is_some()
                && self.open.contains(&world.guid(actor))
            {
                self.list(world, Some(actor));
            }
        }
    }

    fn find(&mut self, world: &World) {
        let fits = |text: &str| text.to_lowercase().contains(&self.search);
        let mut types = Vec::from_iter(world.registry().of_kind::<Component>());
        types.retain(|ty| fits(ty.name()) && !ty.is::<Info>() && !ty.is::<Transform>());
        self.actors.extend(world.actors().filter(|&actor| {
            let named =
                world.get::<Info>(actor).is_some_and(|it| fits(&it.name) || fits(&it.class));
            let has = |ty: &&_| world.with_component(actor, ty, |_| ()).is_some();
            !world.is_generated(actor) && (named || types.iter().any(has))
        }));
    }
}

/// What a prefab made takes no commands, so it is not listed.
fn own_children(world: &World, parent: Option<Actor>) -> impl Iterator<Item = Actor> {
    world.children(parent).filter(|&child| !world.is_generated(child))
}
