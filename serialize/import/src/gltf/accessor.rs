//! Decodes accessors into plain vectors.

use super::{Accessor, Gltf, Primitive, Result, Shape, invalid};

const MAX_ELEMENTS: u64 = 1 << 26;
/// An accessor without a view is zeros, whose count a few bytes of JSON could make enormous. In a real
/// file it belongs with one that has data, and so has no more elements than the buffers have bytes.
const MAX_ELEMENTS_WITHOUT_DATA: u64 = 1 << 16;

const I8: u32 = 5120;
const U8: u32 = 5121;
const I16: u32 = 5122;
const U16: u32 = 5123;
const U32: u32 = 5125;
const F32: u32 = 5126;

/// A run of elements in a buffer view.
#[derive(Clone, Copy)]
struct Run {
    view: usize,
    offset: usize,
    count: usize,
    width: usize,
}

impl Gltf {
    /// An accessor's numbers, one element after another. Normalised integers are scaled to ±1.
    /// A NaN or an infinity is an error.
    pub fn floats(&self, accessor: usize) -> Result<Vec<f32>> {
        let Accessor { component_type, normalized, .. } = *self.accessor(accessor)?;
        let scaled =
            |value: f32, max: f32| if normalized { (value / max).max(-1.0) } else { value };
        let values = match component_type {
            I8 => self.decode(accessor, |b| scaled(i8::from_le_bytes(b).into(), 127.0)),
            U8 => self.decode(accessor, |b| scaled(u8::from_le_bytes(b).into(), 255.0)),
            I16 => self.decode(accessor, |b| scaled(i16::from_le_bytes(b).into(), 32767.0)),
            U16 => self.decode(accessor, |b| scaled(u16::from_le_bytes(b).into(), 65535.0)),
            U32 => self.decode(accessor, |b| u32::from_le_bytes(b) as f32),
            F32 => self.decode(accessor, f32::from_le_bytes),
            other => Err(invalid!("accessors[{accessor}] has the unknown componentType {other}")),
        }?;
        if values.iter().any(|value| !value.is_finite()) {
            return Err(invalid!("accessors[{accessor}] holds a NaN or an infinity"));
        }
        Ok(values)
    }

    /// As [`Gltf::floats`], for an accessor that must have `N` numbers in each element.
    pub fn vectors<const N: usize>(&self, accessor: usize) -> Result<Vec<[f32; N]>> {
        let width = self.accessor(accessor)?.shape.width();
        if width != N {
            return Err(invalid!("accessors[{accessor}] has {width} components, not {N}"));
        }
        Ok(self.floats(accessor)?.as_chunks().0.to_vec())
    }

    /// The numbers of an accessor of unsigned integers, one element after another.
    pub fn integers(&self, accessor: usize) -> Result<Vec<u32>> {
        match self.accessor(accessor)?.component_type {
            U8 => self.decode(accessor, |b| u8::from_le_bytes(b).into()),
            U16 => self.decode(accessor, |b| u16::from_le_bytes(b).into()),
            U32 => self.decode(accessor, u32::from_le_bytes),
            _ => Err(invalid!("accessors[{accessor}] does not hold unsigned integers")),
        }
    }

    /// A primitive's triangles as a list, whether it is a list, a strip or a fan, indexed or not.
    /// Every index names a vertex. Points and lines give an empty list.
    pub fn triangles(&self, primitive: &Primitive) -> Result<Vec<u32>> {
        let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(Vec::new()) };
        let vertices = self.accessor(positions)?.count as u32;
        let mut list = match primitive.indices {
            Some(accessor) => self.integers(accessor)?,
            None => (0..vertices).collect(),
        };
        if let Some(index) = list.iter().find(|&&index| index >= vertices) {
            return Err(invalid!("vertex index {index} is out of range: there are {vertices}"));
        }
        let corners = 0..list.len().saturating_sub(2);
        Ok(match primitive.mode.unwrap_or(4) {
            0..4 => Vec::new(),
            4 => {
                list.truncate(list.len() / 3 * 3);
                list
            }
            5 => {
                corners.flat_map(|i| [list[i], list[i + 1 + i % 2], list[i + 2 - i % 2]]).collect()
            }
            6 => corners.flat_map(|i| [list[i + 1], list[i + 2], list[0]]).collect(),
            other => return Err(invalid!("{other} is not a primitive mode")),
        })
    }

    fn accessor(&self, index: usize) -> Result<&Accessor> {
        let limit = self.data_len.clamp(MAX_ELEMENTS_WITHOUT_DATA, MAX_ELEMENTS);
        match self.accessors.get(index) {
            None => Err(invalid!("there is no accessors[{index}]")),
            Some(Accessor { count, .. }) if *count as u64 > limit => Err(invalid!(
                "accessors[{index}] has {count} elements; the limit for this file is {limit}"
            )),
            Some(accessor) => Ok(accessor),
        }
    }

    fn decode<const B: usize, T: Copy + Default>(
        &self,
        index: usize,
        convert: impl Fn([u8; B]) -> T + Copy,
    ) -> Result<Vec<T>> {
        let accessor = &self.accessors[index];
        if matches!(accessor.shape, Shape::Mat2 | Shape::Mat3) && B < 4 {
            return Err(invalid!("accessors[{index}] holds padded matrices, which nothing uses"));
        }
        let past_end = || invalid!("accessors[{index}] runs past the end of its buffer view");
        let (count, width) = (accessor.count, accessor.shape.width());
        let mut values = match accessor.buffer_view {
            Some(view) => {
                if self.buffer_views[view]
                    .byte_stride
                    .is_some_and(|it| (1..B * width).contains(&it))
                {
                    return Err(invalid!(
                        "the elements of accessors[{index}] are longer than their stride"
                    ));
                }
                let run = Run { view, offset: accessor.byte_offset, count, width };
                self.read(run, convert).ok_or_else(past_end)?
            }
            None => vec![T::default(); count * width],
        };
        let Some(sparse) = &accessor.sparse else { return Ok(values) };

        let run = |data: &super::SparseData, width| Run {
            view: data.buffer_view,
            offset: data.byte_offset,
            count: sparse.count,
            width,
        };
        let places = run(&sparse.indices, 1);
        let places: Option<Vec<u32>> = match sparse.indices.component_type {
            U8 => self.read(places, |b| u8::from_le_bytes(b).into()),
            U16 => self.read(places, |b| u16::from_le_bytes(b).into()),
            U32 => self.read(places, u32::from_le_bytes),
            _ => return Err(invalid!("the sparse indices of accessors[{index}] are not unsigned")),
        };
        let patches = self.read(run(&sparse.values, width), convert).ok_or_else(past_end)?;
        for (&place, patch) in places.ok_or_else(past_end)?.iter().zip(patches.chunks(width)) {
            let element = values.chunks_mut(width).nth(place as usize).ok_or_else(|| {
                invalid!("sparse index {place} of accessors[{index}] is out of range")
            })?;
            element.copy_from_slice(patch);
        }
        Ok(values)
    }

    /// `None` if the run does not fit in its view.
    fn read<const B: usize, T>(&self, run: Run, convert: impl Fn([u8; B]) -> T) -> Option<Vec<T>> {
        let Some(last) = run.count.checked_sub(1) else { return Some(Vec::new()) };
        let size = B * run.width;
        let stride = self.buffer_views[run.view].byte_stride.unwrap_or(0).max(size);
        let length = last.checked_mul(stride)?.checked_add(size)?;
        let bytes = self.view_bytes(run.view).get(run.offset..)?.get(..length)?;
        let mut values = Vec::with_capacity(run.count * run.width);
        let run_bytes = if stride == size { length } else { size };
        for element in bytes.chunks(stride.max(run_bytes)) {
            values.extend(element[..run_bytes].as_chunks().0.iter().map(|&bytes| convert(bytes)));
        }
        Some(values)
    }
}
