//! All the buildings, in pages that each have a quadtree.
//!
//! One tree of a million buildings could not be built, grown or copied within a frame; a page can.
//! Pages are shared until they are written, so a coroutine works on a clone that no edit disturbs.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{IVec2, IVec3, Vec2};
use jogak_spatial::{Quadtree, Rect};
use serde::{Deserialize, Serialize};

use crate::building::Building;
use crate::catalog::Class;

/// The most buildings on a map, counting those that were dismantled on it.
pub const MAX_BUILDINGS: usize = 5_000_000;
pub(crate) const MAX_PATH: usize = 4096;
const MAX_POINTS: usize = 20_000_000;
const MAX_CLASSES: usize = 10_000;
const MAX_NAME: usize = 200;
const PAGE: usize = 2048;

/// A limit was reached.
#[derive(Debug, thiserror::Error)]
#[error("a map holds at most {0} {1}")]
pub struct Full(usize, &'static str);

fn within(count: usize, limit: usize, what: &'static str) -> Result<(), Full> {
    if count <= limit { Ok(()) } else { Err(Full(limit, what)) }
}

/// A change by a player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Edit {
    /// The building's own `class` is ignored in favour of the name.
    Place { class: String, building: Building },
    /// The position keeps an edit that was made before a reload from hitting another building.
    Dismantle { id: u32, position: IVec3 },
}

#[derive(Clone, Default)]
struct Page {
    /// `None` is a dismantled one: ids are never used again.
    buildings: Vec<Option<Building>>,
    /// Where each building's path ends in `points`.
    path_ends: Vec<u32>,
    points: Vec<IVec2>,
    tree: Quadtree<u16>,
}

impl Page {
    fn get(&self, slot: usize) -> Option<(&Building, &[IVec2])> {
        let building = self.buildings.get(slot)?.as_ref()?;
        let start = slot.checked_sub(1).map_or(0, |before| self.path_ends[before]);
        Some((building, &self.points[start as usize..self.path_ends[slot] as usize]))
    }

    fn push(&mut self, building: Option<Building>, path: &[IVec2]) {
        self.buildings.push(building);
        self.points.extend(path);
        self.path_ends.push(self.points.len() as u32);
    }
}

#[derive(Clone, Default)]
struct Classes {
    list: Vec<Class>,
    by_name: HashMap<String, u16>,
}

/// Buildings by id and by place. Cloning it copies no building.
#[derive(Clone, Default)]
pub struct Factory {
    pages: Vec<Rc<Page>>,
    classes: Rc<Classes>,
    counts: Vec<usize>,
    lightweight: usize,
    /// The bounds and the least and greatest height of all that was ever built.
    extent: Option<(Rect, [i32; 2])>,
}

impl Factory {
    /// How many buildings stand.
    pub fn standing(&self) -> usize {
        self.counts.iter().sum()
    }

    /// How many of them are lightweight.
    pub fn lightweight(&self) -> usize {
        self.lightweight
    }

    /// How many stand of each class.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    /// The classes that [`Building::class`] refers to.
    pub fn classes(&self) -> &[Class] {
        &self.classes.list
    }

    /// One more than the highest id.
    pub fn ids(&self) -> u32 {
        self.pages.last().map_or(0, |last| (self.pages.len() - 1) * PAGE + last.buildings.len())
            as u32
    }

    /// A building and its path, if it stands.
    pub fn get(&self, id: u32) -> Option<(&Building, &[IVec2])> {
        self.pages.get(id as usize / PAGE)?.get(id as usize % PAGE)
    }

    /// Holds all that was ever built, in metres.
    pub fn bounds(&self) -> Rect {
        self.extent.map_or(Rect::from_center(Vec2::ZERO, Vec2::splat(50.0)), |extent| extent.0)
    }

    /// The least and the greatest height, in metres.
    pub fn heights(&self) -> [f32; 2] {
        self.extent.map_or([0; 2], |extent| extent.1).map(|height| height as f32 / 100.0)
    }

    pub(crate) fn pages(&self) -> usize {
        self.pages.len()
    }

    /// Visits the buildings of one page whose bounds touch a region.
    pub(crate) fn query(&self, page: usize, region: &Rect, mut visit: impl FnMut(u32, &Building)) {
        let Page { tree, buildings, .. } = &*self.pages[page];
        tree.query(region, |_, &slot| {
            if let Some(building) = &buildings[usize::from(slot)] {
                visit((page * PAGE) as u32 + u32::from(slot), building);
            }
        });
    }

    /// The uppermost of the buildings within `reach` of a point that `shown` lets through.
    pub fn pick(&self, point: Vec2, reach: f32, shown: impl Fn(&Building) -> bool) -> Option<u32> {
        let (region, mut top) = (Rect::from_center(point, Vec2::splat(reach)), None);
        for page in 0..self.pages() {
            self.query(page, &region, |id, building| {
                let path = self.get(id).map_or(&[][..], |(_, path)| path);
                let rank = Some((building.position.z, id));
                if rank > top && shown(building) && building.distance(path, point) <= reach {
                    top = rank;
                }
            });
        }
        top.map(|(_, id)| id)
    }

    /// Returns the region that changed. An edit that cannot be made changes nothing.
    pub fn apply(&mut self, edit: &Edit) -> Option<Rect> {
        match *edit {
            Edit::Place { ref class, building } => self.place(class, building),
            Edit::Dismantle { id, position } => self.dismantle(id, position),
        }
    }

    fn place(&mut self, class: &str, mut building: Building) -> Option<Rect> {
        let id = self.ids() as usize;
        within(id + 1, MAX_BUILDINGS, "buildings").ok()?;
        building.class = self.class(class).ok()?;
        if id.is_multiple_of(PAGE) {
            self.pages.push(Rc::default());
        }
        let bounds = self.count(&building, &[]);
        let page = Rc::make_mut(self.pages.last_mut()?);
        page.push(Some(building), &[]);
        page.tree.insert(bounds, (id % PAGE) as u16).expect("whole numbers give finite bounds");
        page.tree.maintain();
        Some(bounds)
    }

    fn dismantle(&mut self, id: u32, position: IVec3) -> Option<Rect> {
        let (&building, path) = self.get(id).filter(|found| found.0.position == position)?;
        let bounds = building.bounds(path);
        // Its entry stays in the tree, where queries pass over it.
        Rc::make_mut(&mut self.pages[id as usize / PAGE]).buildings[id as usize % PAGE] = None;
        self.counts[usize::from(building.class)] -= 1;
        self.lightweight -= usize::from(building.lightweight);
        Some(bounds)
    }

    fn class(&mut self, name: &str) -> Result<u16, Full> {
        if let Some(&index) = self.classes.by_name.get(name) {
            return Ok(index);
        }
        let index = self.counts.len();
        within(index + 1, MAX_CLASSES, "classes")?;
        within(name.len(), MAX_NAME, "bytes in a class's name")?;
        let classes = Rc::make_mut(&mut self.classes);
        classes.list.push(Class::named(name));
        classes.by_name.insert(name.into(), index as u16);
        self.counts.push(0);
        Ok(index as u16)
    }

    /// Adds a building to the totals, and returns its bounds.
    fn count(&mut self, building: &Building, path: &[IVec2]) -> Rect {
        self.counts[usize::from(building.class)] += 1;
        self.lightweight += usize::from(building.lightweight);
        let (bounds, z) = (building.bounds(path), building.position.z);
        let (all, [low, high]) = self.extent.unwrap_or((bounds, [z; 2]));
        self.extent = Some((all.union(&bounds), [low.min(z), high.max(z)]));
        bounds
    }
}

/// Makes a [`Factory`], and builds each page's tree in one go.
#[derive(Default)]
pub struct Builder {
    factory: Factory,
    page: Page,
    entries: Vec<(Rect, u16)>,
    points: usize,
}

impl Builder {
    /// The index and the description of a class, which is added if it is new.
    pub fn class(&mut self, name: &str) -> Result<(u16, &Class), Full> {
        let index = self.factory.class(name)?;
        Ok((index, &self.factory.classes()[usize::from(index)]))
    }

    /// How many ids are taken.
    pub fn ids(&self) -> usize {
        self.factory.pages.len() * PAGE + self.page.buildings.len()
    }

    /// Gives the next id to a building, whose class must come from [`class`](Self::class), or to
    /// a gap.
    pub fn push(&mut self, building: Option<Building>, path: &[IVec2]) -> Result<(), Full> {
        self.points += path.len();
        within(self.ids() + 1, MAX_BUILDINGS, "buildings")?;
        within(path.len(), MAX_PATH, "points in a path")?;
        within(self.points, MAX_POINTS, "points of paths")?;
        if let Some(building) = &building {
            let slot = self.page.buildings.len() as u16;
            self.entries.push((self.factory.count(building, path), slot));
        }
        self.page.push(building, path);
        if self.page.buildings.len() == PAGE {
            self.close_page();
        }
        Ok(())
    }

    /// The factory.
    pub fn finish(mut self) -> Factory {
        if !self.page.buildings.is_empty() {
            self.close_page();
        }
        self.factory
    }

    fn close_page(&mut self) {
        let mut page = std::mem::take(&mut self.page);
        page.tree =
            Quadtree::build(self.entries.drain(..)).expect("whole numbers give finite bounds");
        page.tree.shrink_to_fit();
        self.factory.pages.push(Rc::new(page));
    }
}
