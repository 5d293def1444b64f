use jogak_reflect::Reflect;

#[derive(Reflect)]
struct Base {
    #[reflect(was = "label")]
    name: String,
}

#[derive(Reflect)]
struct Clashes {
    label: String,
    #[reflect(flatten)]
    base: Base,
}

#[derive(Reflect)]
struct NoNames(u8);

#[derive(Reflect)]
struct Holder {
    #[reflect(flatten)]
    base: NoNames,
}

fn main() {}
