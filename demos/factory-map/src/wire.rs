//! A whole factory as bytes, for a joiner: the class names, then one postcard record for each id.
//! Positions are differences from the one before, which makes them short and repetitive.

use glam::{IVec2, IVec3};
use jogak_shell::Budget;
use serde::{Deserialize, Serialize};

use crate::Progress;
use crate::building::Building;
use crate::factory::{Builder, Factory, Full, MAX_PATH};

/// Why bytes are not a factory.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("the host sent a damaged map")]
    Damaged,
    #[error(transparent)]
    Full(#[from] Full),
}

/// Ids, gaps included, survive the trip.
pub async fn encode(factory: &Factory, budget: &Budget) -> Vec<u8> {
    // Room for the usual record, so that no frame pays for moving megabytes.
    let mut bytes = Vec::with_capacity(factory.ids() as usize * 24);
    put(&mut bytes, &(factory.classes().len(), factory.ids()));
    factory.classes().iter().for_each(|class| put(&mut bytes, &class.name));
    let mut before = IVec3::ZERO;
    for id in 0..factory.ids() {
        budget.tick().await;
        let Some((building, path)) = factory.get(id) else {
            put(&mut bytes, &None::<(Building, usize)>);
            continue;
        };
        let position = building.position.wrapping_sub(before);
        put(&mut bytes, &Some((Building { position, ..*building }, path.len())));
        before = building.position;
        let mut last = before.truncate();
        for &point in path {
            put(&mut bytes, &point.wrapping_sub(last));
            last = point;
        }
    }
    bytes
}

/// Takes any bytes.
pub async fn decode(
    mut bytes: &[u8],
    progress: &Progress,
    budget: &Budget,
) -> Result<Factory, Error> {
    let mut builder = Builder::default();
    let (classes, ids): (u16, u32) = take(&mut bytes)?;
    for index in 0..classes {
        budget.tick().await;
        if builder.class(take(&mut bytes)?)?.0 != index {
            return Err(Error::Damaged);
        }
    }
    let (mut before, mut path) = (IVec3::ZERO, Vec::new());
    for id in 0..ids {
        progress.set(id as f32 / ids as f32);
        budget.tick().await;
        let Some((mut building, points)): Option<(Building, usize)> = take(&mut bytes)? else {
            builder.push(None, &[])?;
            continue;
        };
        if building.class >= classes || points > MAX_PATH {
            return Err(Error::Damaged);
        }
        before = before.wrapping_add(building.position);
        building.position = before;
        path.clear();
        for _ in 0..points {
            let last = path.last().copied().unwrap_or(before.truncate());
            path.push(last.wrapping_add(take::<IVec2>(&mut bytes)?));
        }
        builder.push(Some(building), &path)?;
    }
    bytes.is_empty().then(|| builder.finish()).ok_or(Error::Damaged)
}

pub(crate) fn put(bytes: &mut Vec<u8>, value: &impl Serialize) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).expect("plain data serialises");
}

fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, Error> {
    let (value, rest) = postcard::take_from_bytes(bytes).or(Err(Error::Damaged))?;
    *bytes = rest;
    Ok(value)
}
