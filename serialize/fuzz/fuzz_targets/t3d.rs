//! Whatever is read must be safe to take apart, and must read the same from UTF-16.
#![no_main]

use std::hint::black_box;

use jogak_import::t3d::{self, Block, Value};

fn visit_value(value: Value, depth: usize) {
    black_box((value.text(), value.number(), value.flag(), value.object_name(), value.field("X")));
    if depth < 8 {
        let parts = value.items().chain(value.fields().map(|(_, value)| value).take(1));
        parts.for_each(|part| visit_value(part, depth + 1));
    }
}

fn visit(block: &Block) {
    black_box((block.class(), block.child(&block.name()), block.array("Tags").count()));
    let values = block.properties().map(|(_, value)| value).chain(block.custom("Pin"));
    values.for_each(|value| visit_value(value, 0));
    block.children.iter().for_each(visit);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(root) = t3d::parse(bytes) else { return };
    visit(&root);
    if let Ok(text) = str::from_utf8(bytes) {
        let marked = format!("\u{feff}{}", text.strip_prefix('\u{feff}').unwrap_or(text));
        let wide = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
        assert_eq!(t3d::parse(&wide).unwrap(), root);
    }
});
