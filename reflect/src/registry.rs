//! Looking types and functions up by name.

use std::any::TypeId;
use std::collections::{HashMap, HashSet};
use std::hash::BuildHasherDefault;
use std::sync::OnceLock;

use crate::info::IdHasher;
use crate::{Error, ErrorKind, Function, Reflect, Type};

/// What registers itself when a program or library starts.
#[doc(hidden)]
pub enum Linked {
    Type(fn() -> &'static Type),
    Function(fn() -> Function),
}

inventory::collect!(Linked);

/// A set of types and functions.
///
/// A name is looked up without its module, so a type may move. The module only decides between
/// namesakes.
#[derive(Clone, Default)]
pub struct Registry {
    types: Vec<&'static Type>,
    /// Under present and former names. The maps are not hashbrown's, whose hasher is seeded once in
    /// each dynamic library: a library would find nothing in its host's registry.
    by_name: HashMap<&'static str, Vec<&'static Type>>,
    by_id: HashMap<TypeId, &'static Type, BuildHasherDefault<IdHasher>>,
    functions: Vec<Function>,
}

impl Registry {
    /// Every type without parameters that derives [`Reflect`](macro@crate::Reflect), and every
    /// [exported](crate::export) function, in this program or dynamic library. Each library has
    /// its own. They are sorted by name.
    pub fn global() -> &'static Self {
        static GLOBAL: OnceLock<Registry> = OnceLock::new();
        GLOBAL.get_or_init(|| {
            let (mut registry, mut types) = (Self::default(), Vec::new());
            for linked in inventory::iter::<Linked> {
                match linked {
                    Linked::Type(ty) => types.push(ty()),
                    Linked::Function(function) => registry.functions.push(function()),
                }
            }
            types.sort_by_key(|ty| (ty.name(), ty.module()));
            types.into_iter().for_each(|ty| registry.add_type(ty));
            registry.functions.sort_by(|a, b| a.key().cmp(&b.key()));
            registry
        })
    }

    /// Adds a type. Generic ones such as `Pool<f32>` cannot register themselves.
    pub fn add<T: Reflect>(&mut self) -> &mut Self {
        self.add_type(T::type_info());
        self
    }

    /// Adds a type by its description, unless it is there already.
    pub fn add_type(&mut self, ty: &'static Type) {
        if self.by_id(ty.id()).is_none() {
            self.by_id.insert(ty.id(), ty);
            self.types.push(ty);
            for name in ty.former_names().iter().map(String::as_str).chain([ty.name()]) {
                self.by_name.entry(name).or_default().push(ty);
            }
        }
    }

    /// Adds a function.
    pub fn add_function(&mut self, function: Function) -> &mut Self {
        self.functions.push(function);
        self
    }

    /// Adds what `other` has under qualified names that are new here. Under the others this
    /// registry wins, and the types of `other` that lost with a different
    /// [layout](Type::layout_hash) are returned.
    ///
    /// To replace a reloaded library's types, merge its registry into a fresh clone of the host's.
    pub fn merge(&mut self, other: &Registry) -> Vec<&'static Type> {
        let (mut new, mut different) = (Vec::new(), Vec::new());
        for ty in other.types() {
            let namesakes = self.by_name.get(ty.name()).into_iter().flatten().copied();
            let mut same = namesakes.filter(|ours| ours.qualified_name() == ty.qualified_name());
            match self.by_id(ty.id()).or_else(|| same.next()) {
                None => new.push(ty),
                Some(ours) if ours.layout_hash() != ty.layout_hash() => different.push(ty),
                Some(_) => {}
            }
        }
        new.into_iter().for_each(|ty| self.add_type(ty));
        let ours: HashSet<_> = self.functions().map(Function::key).collect();
        let new = Vec::from_iter(other.functions().filter(|it| !ours.contains(&it.key())).cloned());
        self.functions.extend(new);
        different
    }

    /// Every type.
    pub fn types(&self) -> impl Iterator<Item = &'static Type> {
        self.types.iter().copied()
    }

    /// The types marked `#[reflect(kind(K))]`.
    pub fn of_kind<K: 'static>(&self) -> impl Iterator<Item = &'static Type> {
        self.types().filter(|ty| ty.kind::<K>().is_some())
    }

    /// The types marked `#[reflect(implements(Trait))]`, for `I = dyn Trait`.
    pub fn implementing<I: ?Sized + 'static>(&self) -> impl Iterator<Item = &'static Type> {
        self.types().filter(|ty| ty.implements::<I>())
    }

    /// The type with this Rust identity.
    #[inline]
    pub fn by_id(&self, id: TypeId) -> Option<&'static Type> {
        self.by_id.get(&id).copied()
    }

    /// Whether any type has, or had, this name.
    pub fn knows(&self, name: &str) -> bool {
        self.by_name.contains_key(split(name).1)
    }

    /// The type that has, or had, this name, which may be qualified.
    pub fn get(&self, name: &str) -> Result<&'static Type, Error> {
        let short = split(name).1;
        let namesakes = self.by_name.get(short).map_or(&[][..], Vec::as_slice);
        let unknown = || Error::unknown("type", short, self.by_name.keys().copied());
        choose(name, namesakes, |ty| (ty.name(), ty.module()))?.copied().ok_or_else(unknown)
    }

    /// Every function and method.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter()
    }

    /// The functions of the exported `impl` blocks of a type.
    pub fn functions_of(&self, ty: &Type) -> impl Iterator<Item = &Function> {
        self.functions().filter(move |function| function.owner().is_some_and(|owner| owner == ty))
    }

    /// The function with this name, which may be qualified. A method's is `Type.method`.
    pub fn function(&self, name: &str) -> Result<&Function, Error> {
        let short = split(name).1;
        let namesakes: Vec<_> = self.functions().filter(|it| it.name() == short).collect();
        let unknown = || Error::unknown("function", short, self.functions().map(Function::name));
        choose(name, &namesakes, |function| function.key())?.copied().ok_or_else(unknown)
    }
}

/// The module and the name.
fn split(name: &str) -> (&str, &str) {
    name.rsplit_once("::").unwrap_or(("", name))
}

/// Prefers the module asked for, and then a present name to a former one.
fn choose<'a, T>(
    name: &str,
    namesakes: &'a [T],
    name_and_module: impl Fn(&'a T) -> (&'a str, &'a str),
) -> Result<Option<&'a T>, Error> {
    let (module, short) = split(name);
    let fit = |it: &'a T| (name_and_module(it).1 == module, name_and_module(it).0 == short);
    let best = namesakes.iter().map(fit).max();
    let best = || namesakes.iter().filter(|&it| Some(fit(it)) == best);
    if best().count() > 1 {
        let qualified = |(name, module)| format!("{module}::{name}");
        let candidates = best().map(&name_and_module).map(qualified).collect();
        return Err(ErrorKind::Ambiguous { name: name.into(), candidates }.into());
    }
    Ok(best().next())
}
