//! A Korean font from the system, since egui's own have no Hangeul.

use std::sync::LazyLock;

use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::{FontData, FontFamily};
use fontdb::{Database, FaceInfo, Style};

/// These are tried first. Any other font that has Hangeul will do.
const FAVOURITES: [&str; 4] =
    ["Noto Sans CJK KR", "Malgun Gothic", "Apple SD Gothic Neo", "NanumGothic"];

pub(crate) static KOREAN: LazyLock<Option<FontData>> = LazyLock::new(find);

/// Lets `context` draw Hangeul, if the system has such a font. A second call does nothing.
pub fn add_korean_font(context: &egui::Context) {
    let id = egui::Id::new("has the Korean font");
    let had_it = context.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, false), true));
    if !had_it && let Some(font) = KOREAN.clone() {
        let families = [FontFamily::Proportional, FontFamily::Monospace]
            .map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
        context.add_font(FontInsert::new("Korean", font, families.into()));
        // A font counts from the next pass, and this may be the only frame.
        context.request_discard("a new font");
    }
}

fn find() -> Option<FontData> {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    let is_favourite =
        |face: &FaceInfo| face.families.iter().any(|(name, _)| FAVOURITES.contains(&&**name));
    let mut faces: Vec<_> = fonts.faces().filter(|face| face.style == Style::Normal).collect();
    faces.sort_by_key(|face| {
        (!is_favourite(face), face.weight.0.abs_diff(400), face.post_script_name.clone())
    });
    let with_hangeul = |bytes: &[u8], index| {
        let face = ttf_parser::Face::parse(bytes, index).ok()?;
        // Bitmap fonts have no outlines, and egui draws nothing else.
        face.glyph_bounding_box(face.glyph_index('한')?)?;
        Some(FontData { index, ..FontData::from_owned(bytes.to_vec()) })
    };
    faces.iter().find_map(|face| fonts.with_face_data(face.id, with_hangeul)?)
}
