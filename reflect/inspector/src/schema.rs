//! Descriptions of types that hold no pointer into the code that declares them.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::Arc;

use jogak_reflect::{
    Converter, MAX_DEPTH, Name, Range, Record, Reflect, ReflectExt, Registry, Scalar, Shape, Type,
    Value,
};

/// An owned description of a type and of all that it holds: names, ranges, tooltips and defaults.
/// It can go to another thread and outlive a reloaded library. Clones share it.
///
/// The default describes nothing, which suits a value of an unknown type.
#[derive(Clone, Debug, Default)]
pub struct Schema {
    /// The root comes first.
    types: Arc<[Info]>,
    has_getters: bool,
}

/// A position in [`Schema::types`].
pub(crate) type TypeIndex = usize;

#[derive(Debug)]
pub(crate) struct Info {
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) form: Form,
    default: Option<Value>,
}

#[derive(Debug)]
pub(crate) enum Form {
    Scalar(Scalar),
    Struct {
        fields: Vec<Field>,
        is_vector: bool,
    },
    Enum(Vec<Variant>),
    Option(TypeIndex),
    List {
        item: TypeIndex,
        fixed_len: Option<usize>,
    },
    Map {
        key: TypeIndex,
        value: TypeIndex,
    },
    /// The types that the box may hold, by qualified name.
    Object(Vec<(Name, TypeIndex)>),
    Dynamic,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) name: Name,
    pub(crate) doc: String,
    pub(crate) ty: TypeIndex,
    pub(crate) range: Option<Range>,
    pub(crate) read_only: bool,
}

#[derive(Debug)]
pub(crate) struct Variant {
    pub(crate) name: Name,
    pub(crate) doc: String,
    pub(crate) fields: Vec<Field>,
    has_defaults: bool,
}

impl Schema {
    /// Describes `ty`. `registry` has the types that its boxed trait objects may take. This runs
    /// each type's `Default`, so make it once, on the thread that may call the type's code.
    pub fn new(ty: &'static Type, registry: &Registry) -> Self {
        let mut builder =
            Builder { registry, found: Vec::new(), indices: HashMap::new(), has_getters: false };
        builder.refer(ty);
        let mut types = Vec::new();
        while let Some(&ty) = builder.found.get(types.len()) {
            types.push(builder.describe(ty));
        }
        Self { types: types.into(), has_getters: builder.has_getters }
    }

    /// Describes `T`, with [`Registry::global`].
    pub fn of<T: Reflect>() -> Self {
        Self::new(T::type_info(), Registry::global())
    }

    /// The type's name without its module.
    pub fn name(&self) -> &str {
        self.types.first().map_or("", |root| &root.name)
    }

    /// The type's doc comment.
    pub fn doc(&self) -> &str {
        self.types.first().map_or("", |root| &root.doc)
    }

    pub(crate) fn info(&self, ty: Option<TypeIndex>) -> Option<&Info> {
        self.types.get(ty?)
    }

    /// Whether what is shown may differ from what is stored, so that a copy of it cannot be inserted.
    pub(crate) fn has_getters(&self) -> bool {
        self.has_getters
    }

    /// What a patch gives for a new value of a type, if one can be made.
    pub(crate) fn fresh(&self, ty: TypeIndex, range: Option<Range>) -> Option<Value> {
        let info = self.info(Some(ty))?;
        match (&info.form, &info.default, range) {
            // Left to the receiver, a default such as a random GUID is made anew each time.
            (Form::Struct { fields, is_vector: false }, Some(_), None)
                if fields.first().is_none_or(|first| &*first.name != "0") =>
            {
                Some(Value::UNIT)
            }
            _ => self.whole(ty, range, &mut Vec::new()),
        }
    }

    /// What a patch gives to switch to a variant.
    pub(crate) fn fresh_variant(&self, variant: &Variant, range: Option<Range>) -> Option<Value> {
        if variant.has_defaults && range.is_none() {
            return Some(Value::variant(&variant.name));
        }
        let fields = self.record(&variant.fields, range, &mut Vec::new())?;
        Some(Value::Variant(variant.name.clone(), fields.into()))
    }

    /// A value with every field given: the default, or else the first that can be made without a
    /// type of `within`.
    pub(crate) fn whole(
        &self,
        ty: TypeIndex,
        range: Option<Range>,
        within: &mut Vec<TypeIndex>,
    ) -> Option<Value> {
        let info = self.info(Some(ty)).filter(|_| !within.contains(&ty))?;
        if let Some(mut default) = info.default.clone() {
            range.inspect(|range| confine(&mut default, range));
            return Some(default);
        }
        within.push(ty);
        let made = match &info.form {
            // The only numbers without a default are those that cannot be zero.
            Form::Scalar(scalar) => scalar.is_integer().then_some(Value::Int(1)),
            Form::Struct { fields, .. } => self.record(fields, range, within),
            Form::Enum(variants) => variants.iter().find_map(|variant| {
                let fields = self.record(&variant.fields, range, within)?;
                Some(Value::Variant(variant.name.clone(), fields.into()))
            }),
            Form::List { item, fixed_len: Some(len) } => {
                self.whole(*item, range, within).map(|item| Value::List(vec![item; *len]))
            }
            Form::Object(classes) => classes.iter().find_map(|(name, class)| {
                Some(Value::Object(name.clone(), self.whole(*class, range, within)?.into()))
            }),
            _ => None,
        };
        within.pop();
        made
    }

    fn record(
        &self,
        fields: &[Field],
        range: Option<Range>,
        within: &mut Vec<TypeIndex>,
    ) -> Option<Value> {
        let value = |field: &Field| {
            Some((field.name.clone(), self.whole(field.ty, field.range.or(range), within)?))
        };
        fields.iter().map(value).collect::<Option<_>>().map(Value::Struct)
    }
}

/// Moves every number of a value into a range.
fn confine(value: &mut Value, range: &Range) {
    match value {
        Value::Int(it) => *it = (*it).max(range.min.ceil() as i128).min(range.max.floor() as i128),
        Value::F32(it) => *it = it.max(range.min as f32).min(range.max as f32),
        Value::F64(it) => *it = it.max(range.min).min(range.max),
        Value::List(items) => items.iter_mut().for_each(|item| confine(item, range)),
        Value::Struct(fields) => fields.iter_mut().for_each(|(_, field)| confine(field, range)),
        Value::Option(Some(inner)) | Value::Variant(_, inner) | Value::Object(_, inner) => {
            confine(inner, range);
        }
        _ => {}
    }
}

struct Builder<'a> {
    registry: &'a Registry,
    found: Vec<&'static Type>,
    indices: HashMap<TypeId, TypeIndex>,
    has_getters: bool,
}

impl Builder<'_> {
    fn refer(&mut self, ty: &'static Type) -> TypeIndex {
        *self.indices.entry(ty.id()).or_insert_with(|| {
            self.found.push(ty);
            self.found.len() - 1
        })
    }

    fn describe(&mut self, outer: &'static Type) -> Info {
        let layers = std::iter::successors(Some(outer), |ty| match ty.shape() {
            Shape::Pointer(pointer) => Some(pointer.inner()),
            Shape::Adapter(adapter) => Some(adapter.stored()),
            _ => None,
        });
        let ty = layers.take(MAX_DEPTH).last().unwrap_or(outer);
        let form = match ty.shape() {
            Shape::Scalar(scalar) => Form::Scalar(*scalar),
            Shape::Struct(record) => {
                Form::Struct { fields: self.fields(record), is_vector: record.is_vector() }
            }
            Shape::Enum(shape) => {
                let variants = shape.variants().iter().map(|variant| {
                    let mut converter =
                        Converter { registry: Some(self.registry), ..Converter::default() };
                    Variant {
                        name: variant.name().clone(),
                        doc: variant.doc().into(),
                        fields: self.fields(variant.record()),
                        has_defaults: converter
                            .convert(ty, &Value::variant(variant.name()))
                            .is_ok(),
                    }
                });
                Form::Enum(variants.collect())
            }
            Shape::Option(option) => Form::Option(self.refer(option.inner())),
            Shape::List(list) => {
                Form::List { item: self.refer(list.item()), fixed_len: list.fixed_len() }
            }
            Shape::Map(map) => {
                Form::Map { key: self.refer(map.key()), value: self.refer(map.value()) }
            }
            Shape::Object(object) => {
                let classes = self.registry.types().filter(|class| object.accepts(class));
                Form::Object(
                    classes.map(|it| (it.qualified_name().clone(), self.refer(it))).collect(),
                )
            }
            Shape::Pointer(_) | Shape::Adapter(_) | Shape::Dynamic => Form::Dynamic,
        };
        let default = outer.construct().and_then(|made| (*made).to_value()).ok();
        Info { name: ty.name().into(), doc: ty.doc().into(), form, default }
    }

    fn fields(&mut self, record: &Record) -> Vec<Field> {
        self.has_getters |= record.fields().iter().any(|field| field.has_getter());
        let fields = record.fields().iter().map(|field| Field {
            name: field.name().clone(),
            doc: field.doc().into(),
            ty: self.refer(field.ty()),
            range: field.range(),
            read_only: field.is_read_only(),
        });
        fields.collect()
    }
}
