//! What the derive describes, registries and functions.
#![forbid(unsafe_code)]

use std::collections::HashMap;
use std::marker::PhantomData;

use jogak_reflect::glam::{Affine3A, Mat4, Quat, Vec3A};
use jogak_reflect::prelude::*;
use jogak_reflect::{ErrorKind, Function, Kind, Registry, Shape, Type, Value, View, export};

fn field_names(ty: &Type) -> Vec<&str> {
    let Shape::Struct(record) = ty.shape() else { panic!("{ty} is not a struct") };
    record.fields().iter().map(|field| &**field.name()).collect()
}

#[test]
fn attributes_are_described() {
    struct Opaque;
    #[derive(Reflect)]
    struct Base {
        id: u8,
    }
    /// A lamp.
    #[derive(Reflect)]
    #[reflect(name = "Light", was = "Bulb")]
    struct Lamp {
        /// How bright,
        /// in candela.
        #[reflect(range = 0..=800, was = "power", read_only)]
        r#type: f32,
        #[reflect(flatten)]
        base: Base,
        #[reflect(skip, default = Opaque)]
        _handle: Opaque,
        #[reflect(name = "colour")]
        color: u32,
    }
    let ty = Type::of::<Lamp>();
    assert_eq!((ty.name(), ty.doc(), &**ty.qualified_name()), ("Light", "A lamp.", "types::Light"));
    assert_eq!(field_names(ty), ["type", "id", "colour"]);
    let Shape::Struct(record) = ty.shape() else { unreachable!() };
    let field = &record.fields()[record.position("power").unwrap()];
    assert_eq!((field.doc(), field.is_read_only()), ("How bright,\nin candela.", true));
    assert_eq!(field.range().unwrap().to_string(), "0..=800");
    assert_eq!(Registry::global().get("old::Bulb").unwrap(), ty);
}

#[test]
fn generic_and_recursive_types_need_no_annotation() {
    struct Untouched;
    #[derive(Reflect)]
    struct Node<T> {
        value: T,
        edges: Vec<Edge<T>>,
    }
    #[derive(Reflect)]
    enum Edge<T> {
        Open,
        To(Box<Node<T>>),
    }
    #[derive(Reflect)]
    struct Table<K, V, M, const N: usize>(HashMap<K, [V; N]>, PhantomData<M>);
    #[derive(Reflect)]
    struct Head<I: Iterator>(I::Item);
    #[derive(Reflect)]
    enum Never {}
    #[derive(Reflect)]
    struct Folder {
        #[reflect(flatten)]
        base: Node<Option<Box<Folder>>>,
    }

    assert_eq!(field_names(Type::of::<Folder>()), ["value", "edges"]);
    assert_eq!(Type::of::<Table<u8, bool, Untouched, 2>>().name(), "Table<u8, bool, Untouched, 2>");
    assert_eq!(field_names(Type::of::<Head<std::str::Chars<'static>>>()), ["0"]);
    assert!(Type::of::<Never>().construct().is_err());
    let leaf = Node { value: 2u8, edges: vec![Edge::Open] };
    let tree = Node { value: 1, edges: vec![Edge::To(Box::new(leaf))] };
    assert_eq!(tree.get_path("edges[0].0.value"), Ok(2.into()));
    assert!(std::ptr::eq(tree.reflect_type(), Type::of::<Node<u8>>()));
    assert!(
        matches!(tree.edges[0].view(), Ok(View::Enum(variant, _)) if &**variant.name() == "To")
    );
}

#[test]
fn a_base_may_be_a_parameter_and_a_struct_may_be_wide() {
    #[derive(Reflect)]
    struct Named<T> {
        name: String,
        #[reflect(flatten)]
        base: T,
    }
    assert_eq!(field_names(Type::of::<Named<Quat>>()), ["name", "x", "y", "z", "w"]);

    macro_rules! wide {
        ($($field:ident)*) => { #[derive(Reflect)] struct Wide { $($field: String,)* } };
    }
    wide!(
        f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13
        f14 f15 f16 f17 f18 f19 f20 f21 f22 f23 f24 f25 f26 f27
        f28 f29 f30 f31 f32 f33 f34 f35 f36 f37 f38 f39 f40 f41
        f42 f43 f44 f45 f46 f47 f48 f49 f50 f51 f52 f53 f54 f55
        f56 f57 f58 f59 f60 f61 f62 f63 f64 f65 f66 f67 f68 f69
    );
    let read = jogak_text::from_str::<jogak_reflect::serde::Serde<Wide>>;
    let wide = read("{ f69: 'last', f0: 'first' }").unwrap().0;
    assert_eq!([wide.f0, wide.f68, wide.f69], ["first", "", "last"]);
    assert!(read("{ f69: 'once', f69: 'twice' }").is_err());
}

#[test]
fn glam_fields_are_where_glam_keeps_them() {
    let matrix = Mat4::from_cols_array(&std::array::from_fn(|index| index as f32));
    assert_eq!(matrix.get_path("z_axis.y"), Ok(9f32.into()));
    assert_eq!(Quat::IDENTITY.get_path("w"), Ok(1f32.into()));
    let mut affine = Affine3A::IDENTITY;
    affine.set_path("translation", [1, 2, 3]).unwrap();
    assert_eq!(affine.translation, Vec3A::new(1.0, 2.0, 3.0));
    assert!(affine.set_path("translation", [1, 2]).is_err());
    assert!(Vec3A::ONE.to_value().unwrap().to::<Quat>().is_err());
}

#[test]
fn defaults_come_from_the_nearest_source() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Base {
        name: String,
        tags: Vec<u8>,
    }
    impl Default for Base {
        fn default() -> Self {
            Self { name: "base".into(), tags: vec![1] }
        }
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Actor {
        #[reflect(default = "actor")]
        class: String,
        #[reflect(flatten)]
        base: Base,
        turn: Quat,
        pair: ([String; 2], Box<u8>),
    }
    let actor: Actor = Value::from_fields([("tags", vec![7].into())]).to().unwrap();
    let base = Base { name: "base".into(), tags: vec![7] };
    let pair = Default::default();
    assert_eq!(actor, Actor { class: "actor".into(), base, turn: Quat::IDENTITY, pair });

    #[derive(Reflect)]
    enum Mood {
        Calm,
    }
    #[derive(Reflect)]
    struct Npc {
        name: String,
        mood: Mood,
    }
    let error = Type::of::<Npc>().construct().unwrap_err();
    assert_eq!((error.field(), error.kind()), ("mood", &ErrorKind::NoDefault("Mood".into())));
}

trait Speaks: Reflect {
    fn speak(&self) -> String;
}

struct Component(usize);

impl<T> Kind<T> for Component {
    fn new() -> Self {
        Self(size_of::<T>())
    }
}

/// Says that it is a dog.
#[derive(Reflect)]
#[reflect(implements(Speaks), kind(Component))]
struct Dog {
    #[reflect(default = 3)]
    barks: u16,
}

impl Speaks for Dog {
    fn speak(&self) -> String {
        "woof".repeat(self.barks.into())
    }
}

#[export]
impl Dog {
    /// Adds barks.
    pub(crate) fn excite(&mut self, by: u16) -> Result<u16, String> {
        self.barks = self.barks.checked_add(by).ok_or("too excited")?;
        Ok(self.barks)
    }

    pub(crate) fn named(name: &str, _tricks: &[u8]) -> Self {
        Self { barks: name.len() as u16 }
    }

    pub(crate) fn barks(&self) -> &u16 {
        &self.barks
    }
}

#[export]
fn double(x: i32) -> i32 {
    x * 2
}

#[test]
fn types_of_a_kind_are_listed_and_constructed() {
    let registry = Registry::global();
    let speakers: Vec<_> = registry.implementing::<dyn Speaks>().collect();
    assert_eq!(speakers, registry.of_kind::<Component>().collect::<Vec<_>>());
    assert_eq!(speakers[0].kind::<Component>().unwrap().0, 2);
    let speaker = speakers[0].construct().unwrap().cast::<dyn Speaks>().unwrap();
    assert_eq!(speaker.speak(), "woofwoofwoof");
    assert_eq!(
        registry.get("Dgo").unwrap_err().to_string(),
        "unknown type `Dgo`; did you mean `Dog`?"
    );
}

#[test]
fn functions_are_listed_and_called() {
    let registry = Registry::global();
    assert_eq!(registry.function("double").unwrap().call(&[4.into()]), Ok(8.into()));
    let signatures = registry.functions_of(Type::of::<Dog>()).map(Function::to_string);
    let expected = [
        "Dog.barks() -> u16",
        "Dog.excite(by: u16) -> u16",
        "Dog.named(name: String, _tricks: Vec<u8>) -> Dog",
    ];
    assert_eq!(signatures.collect::<Vec<_>>(), expected);

    let (excite, mut dog) = (registry.function("Dog.excite").unwrap(), Dog { barks: 1 });
    assert_eq!(
        (excite.doc(), excite.call_on(&mut dog, &[2.into()])),
        ("Adds barks.", Ok(3.into()))
    );
    let mut failure =
        |arguments: &[Value]| excite.call_on(&mut dog, arguments).unwrap_err().to_string();
    assert_eq!(failure(&[65535.into()]), "too excited");
    assert_eq!(failure(&[(-1).into()]), "by: expected u16, found -1");
    assert!(failure(&[]).starts_with("expected 1 arguments"));
    assert_eq!(
        excite.call(&[1.into()]).unwrap_err().to_string(),
        "self: expected Dog, found nothing"
    );
}

mod one {
    #[derive(jogak_reflect::Reflect)]
    pub(crate) struct Twin(u32, Option<Box<Twin>>);
    #[derive(jogak_reflect::Reflect)]
    pub(crate) struct Stats(Vec<Twin>);
}

mod two {
    #[derive(jogak_reflect::Reflect)]
    pub(crate) struct Twin(u32, Option<Box<Twin>>, #[reflect(skip)] ());
}

mod three {
    #[derive(jogak_reflect::Reflect)]
    pub(crate) struct Twin(f32, Option<Box<Twin>>);
    #[derive(jogak_reflect::Reflect)]
    pub(crate) struct Stats(Vec<Twin>);
}

#[test]
fn hashes_follow_structure_and_modules_only_break_ties() {
    let (one, two) = (Type::of::<one::Twin>(), Type::of::<two::Twin>());
    assert_eq!(one.structural_hash(), two.structural_hash());
    assert_ne!(one.layout_hash(), two.layout_hash());
    assert_ne!(
        Type::of::<one::Stats>().structural_hash(),
        Type::of::<three::Stats>().structural_hash()
    );
    assert_eq!(jogak_reflect::raw::name_hash("foobar"), 0xbf9c_f968);

    assert_eq!(Registry::global().get("types::two::Twin").unwrap(), two);
    let error = Registry::global().get("Twin").unwrap_err();
    assert!(
        matches!(error.kind(), ErrorKind::Ambiguous { candidates, .. } if candidates.len() == 3)
    );
}

#[test]
fn the_host_wins_a_merge() {
    let mut host = Registry::default();
    let mut library = Registry::default();
    {
        #[derive(Reflect)]
        struct Shared(u8);
        host.add::<Shared>();
    }
    #[derive(Reflect)]
    struct Shared(u64);
    library.add::<Shared>().add::<Vec<Dog>>().add_function(Function::new("one", || 1u8));

    let mut merged = host.clone();
    assert_eq!(merged.merge(&library), [Type::of::<Shared>()]);
    assert_eq!(merged.get("Shared").unwrap().layout().size(), 1);
    assert!(merged.knows("Vec<Dog>") && merged.function("one").is_ok() && !host.knows("Vec<Dog>"));
}

#[test]
fn misuse_is_explained_at_compile_time() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/misuse/attributes.rs");
    // The compiler words most of these errors, and differently in each release.
    if rustversion::cfg!(stable(1.95)) {
        cases.compile_fail("tests/misuse/types.rs");
    }
}

#[test]
#[should_panic = "after `flatten`, two fields have the name id"]
fn the_compiler_is_told_which_name_clashes() {
    use jogak_reflect::__private::FieldNames;
    FieldNames(
        &["i"],
        &[&FieldNames(&["id"], &[]), &FieldNames(&["x"], &[&FieldNames(&["id"], &[])])],
    )
    .check();
}
