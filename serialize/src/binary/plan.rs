//! How a file's type is loaded into one of the program's: worked out once for each pair.
//!
//! The plan covers what is common. Any other pair becomes [`OpKind::Convert`], which leaves the
//! decision to the rules of `jogak_reflect::Converter`. A mismatch is thus an error only if the
//! data holds such a value.

use std::any::TypeId;
use std::sync::Arc;

use hashbrown::HashMap;
use jogak_reflect::raw::Defaults;
use jogak_reflect::{
    AdapterShape, AssetPath, ChangeKind, EnumShape, ListShape, MapShape, Name, ObjectShape, Record,
    Scalar, Shape, Type, Variant, Wrapper,
};

use super::copy::Run;
use super::program::{ByType, Span};
use super::schema::{Definition, Id, Schema, plain_width};
use crate::{Error, Limits};

/// An index into [`Plan::programs`].
pub(super) type Link = usize;

pub(super) struct Plan {
    pub(super) schema: Arc<Schema>,
    root: Id,
    /// The first is the root's.
    pub(super) programs: Vec<Program>,
    /// What each [`OpKind::Note`] stands for in the report.
    pub(super) notes: Vec<Vec<(ChangeKind, String)>>,
    /// Roughly the bytes that it takes. A file may need a plan for each of very many classes.
    pub(super) weight: usize,
}

#[derive(Default)]
pub(super) struct Program {
    pub(super) ops: Vec<Op>,
    /// The field of each operation, for errors.
    pub(super) fields: Vec<String>,
    /// What has to be dropped if an operation fails, with parts before their wholes.
    pub(super) built: Vec<Built>,
    /// If there are only copies and skips: the copies, and the bytes that all of them read.
    pub(super) flat: Option<(Vec<Run>, usize)>,
    /// If there is at most one copy and nothing else.
    pub(super) span: Option<Span>,
}

/// A value that is whole once `ops_done` operations have run.
pub(super) struct Built {
    pub(super) ops_done: usize,
    pub(super) offset: usize,
    pub(super) drop: unsafe fn(*mut u8),
    /// How many of the entries before it are its parts.
    pub(super) parts: usize,
}

pub(super) struct Op {
    pub(super) offset: usize,
    pub(super) kind: OpKind,
}

#[repr(u8)]
pub(super) enum OpKind {
    Copy(usize),
    Skip(usize),
    Bool,
    String,
    AssetPath,
    OptionalString,
    OptionalAssetPath,
    Option(&'static Wrapper, Link),
    List(&'static ListShape, Items),
    /// For each of the file's variants.
    Enum(Box<[Result<(&'static Variant, Link), jogak_reflect::Error>]>),
    Discard(Id),
    Defaults(Box<Defaults>),
    Note(usize),
    Scalar {
        from: Scalar,
        to: Scalar,
    },
    /// Fills a pointer, or an option that the file does not have.
    Wrap(&'static Wrapper, Link),
    Adapter(&'static AdapterShape, Link),
    Map(&'static MapShape, Link, Option<Link>),
    Object(&'static ObjectShape),
    AfterLoad(&'static Type),
    /// An open struct: the link serves if it has kept no fields.
    Open(Link, Id, &'static Type),
    Convert(Id, &'static Type),
    Fail(jogak_reflect::Error),
}

pub(super) struct Items {
    pub(super) program: Link,
    /// The length, if the file has an array.
    pub(super) fixed_len: Option<usize>,
    pub(super) least_bytes: usize,
}

/// The last plan made for each type. Saves of one build share a schema, so it is nearly always right.
static PLANS: ByType<Arc<Plan>> = ByType::new();

impl Plan {
    pub(super) fn of_root(
        ty: &'static Type,
        schema: &[u8],
        limits: &Limits,
    ) -> Result<Arc<Self>, Error> {
        match PLANS.get(ty) {
            Some(plan) if *plan.schema.bytes == *schema && plan.root == plan.schema.root => {
                Ok(plan)
            }
            _ => Schema::parse(schema, limits)
                .map(|schema| Self::new(ty, schema.root, schema.into())),
        }
    }

    pub(super) fn of_class(ty: &'static Type, id: Id, schema: &Arc<Schema>) -> Arc<Self> {
        let fits = |plan: &Arc<Self>| Arc::ptr_eq(&plan.schema, schema) && plan.root == id;
        PLANS.get(ty).filter(fits).unwrap_or_else(|| Self::new(ty, id, schema.clone()))
    }

    fn new(ty: &'static Type, root: Id, schema: Arc<Schema>) -> Arc<Self> {
        let mut planner = Planner {
            schema: &schema,
            links: HashMap::new(),
            jobs: Vec::new(),
            notes: Vec::new(),
            program: Program::default(),
        };
        planner.link(root, ty);
        // A list of jobs, unlike recursion, is not as deep as the file's types are.
        let mut programs = Vec::new();
        while let Some(&job) = planner.jobs.get(programs.len()) {
            programs.push(planner.compile(job));
        }
        let notes = planner.notes;
        let op_weight = |op: &Op| match &op.kind {
            OpKind::Enum(variants) => 128 * variants.len(),
            _ => 128,
        };
        let weight = programs.iter().flat_map(|program| &program.ops).map(op_weight).sum::<usize>()
            + notes.iter().flatten().map(|(_, name)| 64 + 2 * name.len()).sum::<usize>();
        PLANS.insert(ty, Arc::new(Self { schema, root, programs, notes, weight }))
    }
}

#[derive(Clone, Copy)]
enum Job<'a> {
    Value(Id, &'static Type),
    /// The fields of an open struct.
    Fields(&'a [(Name, Id)], &'static Type, &'static Record),
    Variant(&'a [(Name, Id)], &'static Type, &'static Variant),
}

struct Planner<'a> {
    schema: &'a Schema,
    links: HashMap<(Id, TypeId), Link>,
    jobs: Vec<Job<'a>>,
    notes: Vec<Vec<(ChangeKind, String)>>,
    program: Program,
}

/// Where a value goes.
#[derive(Clone, Copy)]
struct Place<'p> {
    offset: usize,
    field: &'p str,
}

const START: Place = Place { offset: 0, field: "" };

impl<'a> Planner<'a> {
    fn job(&mut self, job: Job<'a>) -> Link {
        self.jobs.push(job);
        self.jobs.len() - 1
    }

    fn link(&mut self, id: Id, ty: &'static Type) -> Link {
        let next = self.jobs.len();
        let link = *self.links.entry((id, ty.id())).or_insert(next);
        if link == next { self.job(Job::Value(id, ty)) } else { link }
    }

    fn compile(&mut self, job: Job<'a>) -> Program {
        match job {
            Job::Value(id, ty) => self.value(id, ty, START),
            Job::Fields(fields, ty, record) => self.structure(fields, ty, record, START),
            Job::Variant(fields, ty, variant) => {
                self.fields(
                    fields,
                    variant.record(),
                    None,
                    &format!("{ty}::{}", variant.name()),
                    START,
                );
            }
        }
        let mut program = std::mem::take(&mut self.program);
        program.flat = as_runs(&program.ops);
        program.span = match program.ops[..] {
            [] => Some(Span::default()),
            [Op { offset, kind: OpKind::Copy(len) }] => Some(Span { offset, len }),
            _ => None,
        };
        program
    }

    fn push(&mut self, kind: OpKind, place: Place) {
        let last = self.program.ops.last_mut().map(|op| (op.offset, &mut op.kind));
        match (last, &kind) {
            (Some((start, OpKind::Copy(len))), OpKind::Copy(more))
                if start + *len == place.offset =>
            {
                *len += more
            }
            (Some((_, OpKind::Skip(len))), OpKind::Skip(more)) => *len = len.saturating_add(*more),
            _ => {
                self.program.ops.push(Op { offset: place.offset, kind });
                self.program.fields.push(place.field.into());
            }
        }
    }

    /// Marks a value as whole. The entries from `first_part` on were its parts.
    fn built(&mut self, ty: &Type, place: Place, first_part: usize) {
        let (ops_done, parts) = (self.program.ops.len(), self.program.built.len() - first_part);
        let built = ty.drop_fn().map(|drop| Built { ops_done, offset: place.offset, drop, parts });
        self.program.built.extend(built);
    }

    fn after_load(&mut self, ty: &'static Type, place: Place) {
        if ty.has_after_load() {
            self.push(OpKind::AfterLoad(ty), place);
        }
    }

    fn value(&mut self, id: Id, ty: &'static Type, place: Place) {
        let definition = self.schema.definition(id);
        let saved_fields = match definition {
            Definition::Struct { fields, .. } => Some(&fields[..]),
            _ => None,
        };
        let kind = match (definition, ty.shape()) {
            (Definition::Dynamic, _) | (_, Shape::Dynamic) => OpKind::Convert(id, ty),
            (_, Shape::Pointer(pointer)) => OpKind::Wrap(pointer, self.link(id, pointer.inner())),
            (_, Shape::Adapter(adapter)) => {
                OpKind::Adapter(adapter, self.link(id, adapter.stored()))
            }
            (_, Shape::Struct(record))
                if record.is_newtype()
                    && !saved_fields.is_some_and(|all| all.is_empty() || is_tuple(all)) =>
            {
                return self.structure(&[("0".into(), id)], ty, record, place);
            }
            (Definition::Struct { fields, open: false, .. }, shape)
                if is_newtype(fields)
                    && sheds_newtype(shape, self.schema.definition(fields[0].1)) =>
            {
                return self.value(fields[0].1, ty, place);
            }
            (&Definition::Option(inner), Shape::Option(option)) => {
                match self.schema.definition(inner) {
                    Definition::Scalar(Scalar::String) if ty.is::<Option<String>>() => {
                        OpKind::OptionalString
                    }
                    Definition::Scalar(Scalar::AssetPath) if ty.is::<Option<AssetPath>>() => {
                        OpKind::OptionalAssetPath
                    }
                    _ => OpKind::Option(option, self.link(inner, option.inner())),
                }
            }
            (_, Shape::Option(option)) => OpKind::Wrap(option, self.link(id, option.inner())),
            (&Definition::Scalar(from), &Shape::Scalar(to)) => match (from, plain_width(from)) {
                _ if from != to => OpKind::Scalar { from, to },
                (_, Some(width)) => OpKind::Copy(width),
                (Scalar::Bool, _) => OpKind::Bool,
                (Scalar::String, _) => OpKind::String,
                (Scalar::AssetPath, _) => OpKind::AssetPath,
                _ => OpKind::Scalar { from, to },
            },
            (Definition::Struct { name, fields, open }, Shape::Struct(record)) => {
                let known =
                    fields.iter().filter(|(name, _)| record.position(name).is_some()).count();
                let is_unrelated = known == 0 && !fields.is_empty() && !record.fields().is_empty();
                if is_unrelated && !ty.answers_to(name) {
                    OpKind::Fail(jogak_reflect::Error::mismatch(
                        ty,
                        format_args!("a `{name}` with other fields"),
                    ))
                } else if known < fields.len() && record.unknown_fields_offset().is_some() {
                    OpKind::Convert(id, ty)
                } else if *open {
                    OpKind::Open(self.job(Job::Fields(fields, ty, record)), id, ty)
                } else {
                    if fields.is_empty() {
                        self.push(OpKind::Skip(1), place);
                    }
                    return self.structure(fields, ty, record, place);
                }
            }
            (Definition::Enum(variants), Shape::Enum(shape)) => self.variants(variants, ty, shape),
            (&(Definition::List(item) | Definition::Set(item)), Shape::List(list)) => {
                self.list(item, None, list)
            }
            (&Definition::Array(item, len @ 1..), Shape::List(list)) => {
                match (self.schema.definition(item), list.item().shape()) {
                    (&Definition::Scalar(from), &Shape::Scalar(to))
                        if from == to
                            && list.fixed_len() == Some(len)
                            && plain_width(from).is_some() =>
                    {
                        OpKind::Copy(ty.layout().size())
                    }
                    _ => self.list(item, Some(len), list),
                }
            }
            (&(Definition::List(key) | Definition::Set(key)), Shape::Map(set)) if set.is_set() => {
                OpKind::Map(set, self.link(key, set.key()), None)
            }
            (&Definition::Map(key, value), Shape::Map(map)) if !map.is_set() => {
                OpKind::Map(map, self.link(key, map.key()), Some(self.link(value, map.value())))
            }
            (Definition::Object, Shape::Object(object)) => OpKind::Object(object),
            _ => OpKind::Convert(id, ty),
        };
        let runs_hooks = matches!(kind, OpKind::Convert(..) | OpKind::Open(..));
        self.push(kind, place);
        self.built(ty, place, self.program.built.len());
        if !runs_hooks {
            self.after_load(ty, place);
        }
    }

    fn list(&mut self, item: Id, fixed_len: Option<usize>, shape: &'static ListShape) -> OpKind {
        let (program, least_bytes) = (self.link(item, shape.item()), self.schema.size(item).least);
        OpKind::List(shape, Items { program, fixed_len, least_bytes })
    }

    fn variants(
        &mut self,
        saved: &'a [(Name, Vec<(Name, Id)>)],
        ty: &'static Type,
        shape: &'static EnumShape,
    ) -> OpKind {
        let variant = |(name, fields): &'a (Name, Vec<(Name, Id)>)| {
            let variant = &shape.variants()[shape.position(name)?];
            Ok((variant, self.job(Job::Variant(fields, ty, variant))))
        };
        OpKind::Enum(saved.iter().map(variant).collect())
    }

    fn structure(
        &mut self,
        saved: &[(Name, Id)],
        ty: &'static Type,
        record: &'static Record,
        place: Place,
    ) {
        let first_part = self.program.built.len();
        self.fields(saved, record, Some(ty), ty.name(), place);
        self.built(ty, place, first_part);
        for &(offset, base) in record.bases().iter().rev() {
            self.after_load(base, Place { offset: place.offset + offset, ..place });
        }
        self.after_load(ty, place);
    }

    /// Nothing that can fail comes after the defaults, so they never need undoing.
    fn fields(
        &mut self,
        saved: &[(Name, Id)],
        record: &'static Record,
        owner: Option<&'static Type>,
        label: &str,
        place: Place,
    ) {
        use jogak_reflect::ErrorKind::{Duplicate, MissingComponent};
        // A variant may have gained or shed a struct of its own, which files store the same way.
        if let [(_, inner)] = saved
            && is_newtype(saved)
            && record.takes_inside_of_newtype()
            && let Definition::Struct { fields, open: false, .. } = self.schema.definition(*inner)
            && !fields.is_empty()
        {
            return self.fields(fields, record, owner, label, place);
        }
        if record.is_newtype() && !saved.is_empty() && !is_tuple(saved) {
            return self.gathered(saved, record, label, place);
        }

        let (mut given, mut notes) = (vec![false; record.fields().len()], Vec::new());
        for (name, id) in saved {
            let field = &format!("{}.{name}", place.field);
            match record.position(name) {
                Some(index) if !std::mem::replace(&mut given[index], true) => {
                    let target = &record.fields()[index];
                    let field = &format!("{}.{}", place.field, target.name());
                    self.value(
                        *id,
                        target.ty(),
                        Place { offset: place.offset + target.offset(), field },
                    );
                }
                Some(index) => {
                    let twice = Duplicate(format!("the field `{}`", record.fields()[index].name()));
                    self.push(OpKind::Fail(twice.into()), place);
                }
                None if record.may_drop(name) => {
                    let size = self.schema.size(*id);
                    let kind =
                        if size.is_plain { OpKind::Skip(size.least) } else { OpKind::Discard(*id) };
                    self.push(kind, Place { field, ..place });
                    notes.push((ChangeKind::Dropped, format!("{label}.{name}")));
                }
                None => self.push(OpKind::Fail(record.no_such_field(name)), place),
            }
        }
        for (field, _) in record.fields().iter().zip(&given).filter(|(_, given)| !**given) {
            if record.is_vector() {
                self.push(OpKind::Fail(MissingComponent(field.name().clone()).into()), place);
            }
            notes.push((ChangeKind::Defaulted, format!("{label}.{}", field.name())));
        }
        if !notes.is_empty() {
            self.push(OpKind::Note(self.notes.len()), place);
            self.notes.push(notes);
        }
        self.defaults(Defaults::new(record, owner, |index| given[index]), place);
    }

    /// Loads the named fields of a variant into the one struct that it holds now.
    fn gathered(
        &mut self,
        saved: &[(Name, Id)],
        record: &'static Record,
        label: &str,
        place: Place,
    ) {
        let field = &record.fields()[0];
        match field.ty().shape() {
            Shape::Struct(inner)
                if saved.iter().any(|(name, _)| inner.position(name).is_some()) =>
            {
                self.structure(
                    saved,
                    field.ty(),
                    inner,
                    Place { offset: place.offset + field.offset(), ..place },
                );
                self.defaults(Defaults::new(record, None, |_| true), place);
            }
            _ => self.push(
                OpKind::Fail(jogak_reflect::Error::mismatch(
                    field.ty(),
                    format_args!("the named fields of `{label}`"),
                )),
                place,
            ),
        }
    }

    fn defaults(&mut self, defaults: Defaults, place: Place) {
        if !defaults.is_empty() {
            self.push(OpKind::Defaults(defaults.into()), place);
        }
    }
}

pub(super) fn is_tuple(fields: &[(Name, Id)]) -> bool {
    fields.first().is_some_and(|(name, _)| &**name == "0")
}

pub(super) fn is_newtype(fields: &[(Name, Id)]) -> bool {
    fields.len() == 1 && is_tuple(fields)
}

/// Whether a saved `Wrapper(inner)` is loaded as its `inner`.
fn sheds_newtype(target: &Shape, inner: &Definition) -> bool {
    match target {
        Shape::Struct(record) => record.takes_inside_of_newtype(),
        Shape::Option(_) => matches!(inner, Definition::Option(_)),
        _ => true,
    }
}

fn as_runs(ops: &[Op]) -> Option<(Vec<Run>, usize)> {
    let (mut runs, mut read) = (Vec::new(), 0usize);
    for op in ops {
        read = read.checked_add(match op.kind {
            OpKind::Skip(len) => len,
            OpKind::Copy(len) => {
                runs.push(Run { from: read, to: op.offset, len });
                len
            }
            _ => return None,
        })?;
    }
    Some((runs, read))
}
