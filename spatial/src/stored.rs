//! Trees in rkyv archives.
#![expect(unsafe_code, reason = "rkyv's validation hook is an unsafe trait")]

use std::marker::PhantomData;

use bytemuck::{Pod, cast_slice};
use rkyv::bytecheck::Verify;
use rkyv::rancor::{Fallible, Source};

use rkyv::{Archive, Deserialize, Serialize};

use crate::bvh::{Bvh, Child, Nodes};
use crate::error::ensure;
use crate::store::{Part, Slot, Store};
use crate::view::PartView;
use crate::{Aabb, Bounds, Error, Rect, Tree, View};

/// Tells layouts apart, and byte orders: the words are stored as they are in memory.
const FORMAT: u32 = u32::from_le_bytes(*b"JGT1");

/// A [`StoredTree`] of rectangles.
pub type StoredQuadtree<T> = StoredTree<T, Rect, 2>;
/// A [`StoredTree`] of boxes.
pub type StoredOctree<T> = StoredTree<T, Aabb, 3>;

/// A [`Tree`] in a form that rkyv can archive, alone or as a field of your own type. It needs the
/// `rkyv` feature.
///
/// The archived form, [`ArchivedStoredTree`], answers queries in place, with the same handles.
/// `rkyv::access` checks its whole structure first, so damaged bytes give an error.
///
/// ```
/// use jogak_spatial::{Aabb, Octree, StoredOctree, glam::Vec3};
/// use rkyv::{Archived, rancor::Error};
///
/// let tree = Octree::build([(Aabb::new(Vec3::ZERO, Vec3::ONE), 7u32)])?;
/// let bytes = rkyv::to_bytes::<Error>(&StoredOctree::from(tree))?;
///
/// let stored = rkyv::access::<Archived<StoredOctree<u32>>, Error>(&bytes)?;
/// let mut found = Vec::new();
/// stored.view().query(&Vec3::splat(0.5), |_, value| found.push(value.to_native()));
/// assert_eq!(found, [7]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Archive, Serialize, Deserialize)]
#[rkyv(bytecheck(verify))]
pub struct StoredTree<T, B, const D: usize> {
    /// [`FORMAT`], `D`, the root, and 1 if an object may be on no layer.
    header: [u32; 4],
    nodes: Vec<u32>,
    slots: Vec<u32>,
    handles: Vec<u32>,
    values: Vec<T>,
    bounds: PhantomData<B>,
}

/// Rebuilds the tree on the way, so that it is stored at its best.
impl<T, B: Bounds<D>, const D: usize> From<Tree<T, B, D>> for StoredTree<T, B, D> {
    fn from(mut tree: Tree<T, B, D>) -> Self {
        tree.rebuild();
        let Store { slots, parts: [part], .. } = tree.store;
        let nodes = part.bvh.view();
        Self {
            header: [FORMAT, D as u32, nodes.root.0, nodes.has_hidden.into()],
            nodes: cast_slice(nodes.nodes).to_vec(),
            slots: cast_slice(&slots).to_vec(),
            handles: cast_slice(&part.handles).to_vec(),
            values: part.values,
            bounds: PhantomData,
        }
    }
}

/// Makes a deserialised tree editable again. Its handles stay valid.
impl<T, B: Bounds<D>, const D: usize> TryFrom<StoredTree<T, B, D>> for Tree<T, B, D> {
    type Error = Error;

    fn try_from(stored: StoredTree<T, B, D>) -> Result<Self, Error> {
        let StoredTree { header, nodes, slots, handles, values, .. } = stored;
        let (slots, part) = open::<_, _, D>([&header, &nodes, &slots, &handles], &values)?;
        check(slots, &part)?;
        let (mut bvh, handles) = (Bvh::default(), part.handles.to_vec());
        bvh.build(part.nodes.objects().collect());
        let store = Store::from_parts(slots.to_vec(), [Part { bvh, handles, values }]);
        Ok(Self { store, bounds: PhantomData })
    }
}

impl<T: Archive, B: Bounds<D>, const D: usize> ArchivedStoredTree<T, B, D> {
    /// All the queries, on the archived values.
    #[inline]
    pub fn view(&self) -> View<'_, T::Archived, B, D> {
        // Only `rkyv::access_unchecked` lets bytes through that do not open.
        self.open()
            .map_or(View::new(&[], [None; 2]), |(slots, part)| View::new(slots, [Some(part), None]))
    }

    #[inline]
    fn open(&self) -> Result<(&[Slot], PartView<'_, T::Archived, D>), Error> {
        open([&self.header, &self.nodes, &self.slots, &self.handles], &self.values)
    }
}

// SAFETY: this only reads fields that have been checked, and no unsafe code relies on its verdict.
unsafe impl<T: Archive, B: Bounds<D>, const D: usize, C> Verify<C> for ArchivedStoredTree<T, B, D>
where
    C: Fallible<Error: Source> + ?Sized,
{
    fn verify(&self, _context: &mut C) -> Result<(), C::Error> {
        self.open().and_then(|(slots, part)| check(slots, &part)).map_err(Source::new)
    }
}

/// Gives the words their types.
#[inline]
fn open<'a, W: Pod, T, const D: usize>(
    [header, nodes, slots, handles]: [&'a [W]; 4],
    values: &'a [T],
) -> Result<(&'a [Slot], PartView<'a, T, D>), Error> {
    fn cast<W: Pod, T: Pod>(words: &[W]) -> Result<&[T], Error> {
        bytemuck::try_cast_slice(words).or(Err(Error::Corrupt("each list is whole and aligned")))
    }
    let &[FORMAT, dimensions, root, has_hidden] = cast(header)? else {
        return Err(Error::Corrupt("it has a known format, in this processor's byte order"));
    };
    ensure(dimensions as usize == D, "it has as many dimensions as were asked for")?;
    let nodes = Nodes {
        nodes: cast(nodes)?,
        root: Child(root),
        layers: u32::MAX,
        has_hidden: has_hidden != 0,
    };
    Ok((cast(slots)?, PartView { nodes, handles: cast(handles)?, values }))
}

fn check<T, const D: usize>(slots: &[Slot], part: &PartView<'_, T, D>) -> Result<(), Error> {
    ensure(part.handles.len() == part.values.len(), "every object has a value")?;
    part.nodes.check(part.values.len())?;
    Slot::check(slots, &[part.handles])
}
