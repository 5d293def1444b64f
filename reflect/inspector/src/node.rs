//! One way to walk a live value and a snapshot.

use jogak_reflect::{
    Error, Fields, Held, List, MAX_DEPTH, Map, Name, Path, Reflect, ReflectExt, Value, View,
};

#[derive(Clone, Copy)]
pub(crate) enum Node<'a> {
    Live(&'a dyn Reflect),
    Copied(&'a Value),
}

/// A node, or what a getter or an adapter has made.
pub(crate) enum Part<'a> {
    Live(Held<'a>),
    Copied(&'a Value),
}

/// One level of a value.
pub(crate) enum Level<'a> {
    Leaf(Value),
    /// A pointer or an adapter, which is shown as what it holds.
    Inner(Part<'a>),
    Option(Option<Node<'a>>),
    Object(&'a Name, Node<'a>),
    Struct(Vec<(&'a Name, Part<'a>)>),
    Variant(&'a Name, Vec<(&'a Name, Part<'a>)>),
    List(Items<'a>),
    Map(Entries<'a>),
}

#[derive(Clone, Copy)]
pub(crate) enum Items<'a> {
    Live(List<'a>),
    Copied(&'a [Value]),
}

#[derive(Clone, Copy)]
pub(crate) enum Entries<'a> {
    Live { owner: &'a dyn Reflect, map: Map<'a>, is_set: bool },
    Map(&'a [(Value, Value)]),
    Set(&'a [Value]),
}

impl Part<'_> {
    pub(crate) fn node(&self) -> Node<'_> {
        match self {
            Self::Live(held) => Node::Live(&**held),
            Self::Copied(value) => Node::Copied(value),
        }
    }
}

impl<'a> Node<'a> {
    pub(crate) fn open(self) -> Result<Level<'a>, Error> {
        let owner = match self {
            Self::Live(value) => value,
            Self::Copied(value) => return Ok(open_copy(value)),
        };
        Ok(match owner.view()? {
            View::Scalar(value) => Level::Leaf(value),
            View::Struct(fields) => Level::Struct(live_fields(fields)),
            View::Enum(variant, fields) => Level::Variant(variant.name(), live_fields(fields)),
            View::Option(inner) => Level::Option(inner.map(Self::Live)),
            View::Inner(inner) => Level::Inner(Part::Live(inner)),
            View::List(list) => Level::List(Items::Live(list)),
            View::Map(map) => Level::Map(Entries::Live { owner, map, is_set: false }),
            View::Set(map) => Level::Map(Entries::Live { owner, map, is_set: true }),
            View::Object(object) => match object.downcast_ref() {
                Some(unknown @ Value::Object(..)) => open_copy(unknown),
                _ => Level::Object(object.reflect_type().qualified_name(), Self::Live(object)),
            },
            View::Dynamic(value) => open_copy(value),
        })
    }

    /// The whole value, read through getters.
    pub(crate) fn copy(self, depth: usize) -> Result<Value, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::refused(format!("it is nested deeper than {MAX_DEPTH} levels")));
        }
        let copy = |node: Node| node.copy(depth + 1);
        let record = |fields: Vec<(&Name, Part)>| {
            let all = fields.iter().map(|&(name, ref part)| Ok((name.clone(), copy(part.node())?)));
            all.collect::<Result<_, Error>>().map(Value::Struct)
        };
        Ok(match self.open()? {
            Level::Leaf(value) => value,
            Level::Inner(inner) => copy(inner.node())?,
            Level::Option(inner) => inner.map(copy).transpose()?.into(),
            Level::Object(name, inner) => Value::Object(name.clone(), copy(inner)?.into()),
            Level::Struct(fields) => record(fields)?,
            Level::Variant(name, fields) => Value::Variant(name.clone(), record(fields)?.into()),
            Level::List(items) => Value::List(items.iter().map(copy).collect::<Result<_, _>>()?),
            Level::Map(entries) => {
                let mut all = entries.range(0, usize::MAX)?;
                all.sort_unstable_by(|a, b| a.0.cmp(&b.0));
                if entries.is_set() {
                    return Ok(Value::Set(all.into_iter().map(|(key, _)| key).collect()));
                }
                let copies = all.into_iter().map(|(key, value)| Ok((key, copy(value)?)));
                Value::Map(copies.collect::<Result<_, Error>>()?)
            }
        })
    }
}

fn live_fields(fields: Fields<'_>) -> Vec<(&Name, Part<'_>)> {
    let known = fields.record().fields().iter().enumerate();
    let known = known.map(|(index, field)| (field.name(), Part::Live(fields.get(index))));
    known.chain(copied_fields(fields.unknown())).collect()
}

fn copied_fields(fields: &[(Name, Value)]) -> impl Iterator<Item = (&Name, Part<'_>)> {
    fields.iter().map(|(name, value)| (name, Part::Copied(value)))
}

fn open_copy(value: &Value) -> Level<'_> {
    match value {
        Value::Option(inner) => Level::Option(inner.as_deref().map(Node::Copied)),
        Value::Object(name, inner) => Level::Object(name, Node::Copied(inner)),
        Value::Struct(fields) => Level::Struct(copied_fields(fields).collect()),
        Value::Variant(name, fields) => match &**fields {
            Value::Struct(fields) => Level::Variant(name, copied_fields(fields).collect()),
            _ => Level::Variant(name, Vec::new()),
        },
        Value::List(items) => Level::List(Items::Copied(items)),
        Value::Map(entries) => Level::Map(Entries::Map(entries)),
        Value::Set(members) => Level::Map(Entries::Set(members)),
        leaf => Level::Leaf(leaf.clone()),
    }
}

impl<'a> Items<'a> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Live(list) => list.len(),
            Self::Copied(items) => items.len(),
        }
    }

    pub(crate) fn get(self, index: usize) -> Option<Node<'a>> {
        match self {
            Self::Live(list) => list.get(index).map(Node::Live),
            Self::Copied(items) => items.get(index).map(Node::Copied),
        }
    }

    pub(crate) fn iter(self) -> Box<dyn Iterator<Item = Node<'a>> + 'a> {
        match self {
            Self::Live(list) => Box::new(list.iter().map(Node::Live)),
            Self::Copied(items) => Box::new(items.iter().map(Node::Copied)),
        }
    }
}

impl<'a> Entries<'a> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Live { map, .. } => map.len(),
            Self::Map(entries) => entries.len(),
            Self::Set(members) => members.len(),
        }
    }

    pub(crate) fn is_set(self) -> bool {
        matches!(self, Self::Live { is_set: true, .. } | Self::Set(_))
    }

    pub(crate) fn contains(self, key: &Value) -> bool {
        match self {
            Self::Live { owner, .. } => Path::ROOT.join(key.clone()).with(owner, |_| ()).is_ok(),
            Self::Map(entries) => entries.iter().any(|(other, _)| other == key),
            Self::Set(members) => members.contains(key),
        }
    }

    /// Up to `count` keys with their values, in the map's own order. A set's values are `()`.
    pub(crate) fn range(self, start: usize, count: usize) -> Result<Vec<(Value, Node<'a>)>, Error> {
        match self {
            Self::Live { map, .. } => {
                let entries = map.iter().skip(start).take(count);
                entries.map(|(key, value)| Ok((key.to_value()?, Node::Live(value)))).collect()
            }
            Self::Map(entries) => {
                let entries = entries.iter().skip(start).take(count);
                Ok(entries.map(|(key, value)| (key.clone(), Node::Copied(value))).collect())
            }
            Self::Set(members) => {
                let members = members.iter().skip(start).take(count);
                Ok(members.map(|key| (key.clone(), Node::Live(&()))).collect())
            }
        }
    }
}
