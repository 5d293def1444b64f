//! How a type is saved: compiled once, and kept for as long as the program runs.

use std::sync::{LazyLock, OnceLock, PoisonError, RwLock};

use hashbrown::HashMap;
use jogak_reflect::{
    AdapterShape, AssetPath, EnumShape, ListShape, MapShape, ObjectShape, Record, Scalar, Shape,
    Type, Wrapper,
};

use super::copy::Run;

/// Things derived from types, keyed by address: a reloaded library's type may have the `TypeId` of
/// its predecessor and another layout.
pub(super) struct ByType<T>(LazyLock<RwLock<HashMap<usize, T>>>);

impl<T: Clone> ByType<T> {
    pub(super) const fn new() -> Self {
        Self(LazyLock::new(RwLock::default))
    }

    pub(super) fn get(&self, ty: &Type) -> Option<T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(&address(ty)).cloned()
    }

    pub(super) fn insert(&self, ty: &Type, value: T) -> T {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(address(ty), value.clone());
        value
    }
}

pub(super) fn address(ty: &Type) -> usize {
    (&raw const *ty).addr()
}

#[derive(Default)]
pub(super) struct Program {
    pub(super) ops: Vec<Op>,
    /// The field of each operation, for errors.
    pub(super) fields: Vec<String>,
    /// The most levels of nesting that the operations stand for.
    pub(super) height: usize,
    /// If there are only copies: those, and the bytes that they write together.
    pub(super) flat: Option<(Vec<Run>, usize)>,
    /// If there is at most one copy and nothing else.
    pub(super) span: Option<Span>,
    /// The schema of a file with this root and no boxed objects.
    pub(super) schema: OnceLock<Vec<u8>>,
}

/// The most bytes that one operation copies ahead of its own work.
pub(super) const MAX_LEAD: usize = 64;

pub(super) struct Op {
    /// Numbers that come just before, and are copied without an operation of their own.
    pub(super) lead: Span,
    pub(super) offset: usize,
    /// How much deeper than the program's value its contents lie.
    pub(super) levels: usize,
    pub(super) kind: OpKind,
}

/// Bytes within a value that are saved as they lie.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) offset: usize,
    pub(super) len: usize,
}

#[repr(u8)]
pub(super) enum OpKind {
    Copy(usize),
    String,
    AssetPath,
    OptionalString,
    OptionalAssetPath,
    Option(&'static Wrapper, Link),
    List(&'static ListShape, Link),
    /// Rust reveals a variant's offsets only in a value of it, so each is compiled when first met.
    Enum(&'static EnumShape, Box<[OnceLock<Program>]>),
    /// The byte that stands for a struct or array with nothing in it.
    Filler,
    ObjectId,
    Dynamic,
    UnknownFields,
    Pointer(&'static Wrapper, Link),
    Adapter(&'static AdapterShape, Link),
    Map(&'static MapShape, Box<[Link; 2]>),
    Object(&'static ObjectShape),
}

/// Another type's program, looked up late since a type may hold itself.
pub(super) struct Link(&'static Type, OnceLock<&'static Program>);

impl Link {
    fn new(ty: &'static Type) -> Self {
        Self(ty, OnceLock::new())
    }

    #[inline]
    pub(super) fn program(&self) -> &'static Program {
        self.1.get_or_init(|| Program::of(self.0))
    }
}

impl Program {
    pub(super) fn of(ty: &'static Type) -> &'static Self {
        static PROGRAMS: ByType<&'static Program> = ByType::new();
        PROGRAMS.get(ty).unwrap_or_else(|| {
            let mut program = Self::default();
            program.add(ty, 0, 0, "");
            PROGRAMS.insert(ty, Box::leak(Box::new(program.finish())))
        })
    }

    /// The program of a variant, whose field `i` lies at `offset(i)`.
    pub(super) fn of_variant(record: &'static Record, offset: impl Fn(usize) -> usize) -> Self {
        let mut program = Self::default();
        for (index, field) in record.fields().iter().enumerate() {
            program.add(field.ty(), offset(index), 0, &format!(".{}", field.name()));
        }
        program.finish()
    }

    fn finish(mut self) -> Self {
        self.flat = self.as_runs();
        self.span = match self.flat.as_ref().map(|(runs, _)| &runs[..]) {
            Some([]) => Some(Span::default()),
            Some([run]) => Some(Span { offset: run.from, len: run.len }),
            _ => None,
        };
        let mut lead = None;
        let mut pairs = std::mem::take(&mut self.ops)
            .into_iter()
            .zip(std::mem::take(&mut self.fields))
            .peekable();
        while let Some((op, field)) = pairs.next() {
            match (&op.kind, lead.take()) {
                (&OpKind::Copy(len @ ..=MAX_LEAD), None) if pairs.peek().is_some() => {
                    lead = Some(Span { offset: op.offset, len });
                }
                (_, lead) => {
                    self.ops.push(Op { lead: lead.unwrap_or_default(), ..op });
                    self.fields.push(field);
                }
            }
        }
        self
    }

    fn as_runs(&self) -> Option<(Vec<Run>, usize)> {
        let mut written = 0;
        let run = |op: &Op| {
            let OpKind::Copy(len) = op.kind else { return None };
            written += len;
            Some(Run { from: op.offset, to: written - len, len })
        };
        Some((self.ops.iter().map(run).collect::<Option<_>>()?, written))
    }

    fn add(&mut self, ty: &'static Type, offset: usize, above: usize, field: &str) {
        let size = ty.layout().size();
        let (kind, levels) = match ty.shape() {
            Shape::Scalar(Scalar::String) => (OpKind::String, 0),
            Shape::Scalar(Scalar::AssetPath) => (OpKind::AssetPath, 0),
            Shape::Scalar(Scalar::ObjectId) => (OpKind::ObjectId, 0),
            Shape::Scalar(_) => (OpKind::Copy(size), 0),
            Shape::Dynamic => (OpKind::Dynamic, 0),
            Shape::Struct(record) => {
                match record.unknown_fields_offset() {
                    Some(at) => self.push(offset + at, above + 1, OpKind::UnknownFields, field),
                    None if record.fields().is_empty() => {
                        self.push(0, above + 1, OpKind::Filler, field)
                    }
                    None => {}
                }
                for part in record.fields() {
                    self.add(
                        part.ty(),
                        offset + part.offset(),
                        above + 1,
                        &format!("{field}.{}", part.name()),
                    );
                }
                return;
            }
            Shape::List(list) => {
                match (list.fixed_len(), list.fixed_len().map(|_| Self::of(list.item()))) {
                    (Some(0), _) => (OpKind::Filler, 1),
                    (Some(len), Some(item @ Self { flat: Some((runs, _)), .. }))
                        if runs.len() == 1 && runs[0].len * len == size =>
                    {
                        (OpKind::Copy(size), 1 + item.height)
                    }
                    _ => (OpKind::List(list, Link::new(list.item())), 1),
                }
            }
            Shape::Option(_) if ty.is::<Option<String>>() => (OpKind::OptionalString, 1),
            Shape::Option(_) if ty.is::<Option<AssetPath>>() => (OpKind::OptionalAssetPath, 1),
            Shape::Option(option) => (OpKind::Option(option, Link::new(option.inner())), 1),
            Shape::Pointer(pointer) => (OpKind::Pointer(pointer, Link::new(pointer.inner())), 1),
            Shape::Adapter(adapter) => (OpKind::Adapter(adapter, Link::new(adapter.stored())), 1),
            Shape::Map(map) => {
                (OpKind::Map(map, [map.key(), map.value()].map(Link::new).into()), 1)
            }
            Shape::Enum(shape) => {
                (OpKind::Enum(shape, shape.variants().iter().map(|_| OnceLock::new()).collect()), 2)
            }
            Shape::Object(object) => (OpKind::Object(object), 1),
        };
        self.push(offset, above + levels, kind, field);
    }

    /// Two copies merge only where the derive's offsets show no padding between them.
    fn push(&mut self, offset: usize, levels: usize, kind: OpKind, field: &str) {
        self.height = self.height.max(levels);
        if let (Some(Op { offset: start, kind: OpKind::Copy(len), .. }), OpKind::Copy(more)) =
            (self.ops.last_mut(), &kind)
            && *start + *len == offset
        {
            *len += more;
            return;
        }
        self.ops.push(Op { lead: Span::default(), offset, levels, kind });
        self.fields.push(field.into());
    }
}
