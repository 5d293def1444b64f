//! A text field with Korean input, drawn after each key.
//!
//! `cargo run -p jogak-hangeul-ime --example chat_box -- 'anfdir<r'`, where `<` is Backspace.

use jogak_hangeul_ime::{Composer, Particle};

fn main() {
    let keys = std::env::args().nth(1).unwrap_or_else(|| "anfdir<r".into());
    let mut composer = Composer::default();
    let mut field = String::new();
    for key in keys.chars() {
        if key != '<' {
            field.extend(composer.press(key));
        } else if !composer.backspace() {
            field.pop();
        }
        println!("{key}  {field}[{}]", composer.pending());
    }
    field.extend(composer.flush());
    println!("{field}{} 얻었다!", Particle::Object.after(&field));
}
