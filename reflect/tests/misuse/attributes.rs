use jogak_reflect::{Reflect, export};

#[derive(Reflect)]
struct Misspelt(#[reflect(readonly)] u8);

#[derive(Reflect)]
struct Clash(#[reflect(skip, range = 0..=1)] u8);

#[derive(Reflect)]
struct Reused {
    hp: u8,
    #[reflect(was = "hp")]
    health: u8,
}

#[derive(Reflect)]
struct Quoted(#[reflect(set = "Self::set")] u8);

#[derive(Reflect)]
enum Accessor {
    Variant(#[reflect(get = Self::get)] u8),
}

#[derive(Reflect)]
struct Borrowed<'a>(&'a str);

#[derive(Reflect)]
#[repr(packed)]
struct Packed(u8, u32);

#[derive(Reflect)]
union Either {
    number: u32,
}

#[export]
fn grow(_size: &mut u32) {}

fn main() {}
