//! The tray's menu and icon, which each platform shows in its own way.

/// An entry of the menu.
#[derive(Clone, Copy)]
pub(crate) enum Item {
    Toggle,
    OpenConfig,
    OpenMatch,
    Reload,
    Exit,
}

pub(crate) const TITLE: &str = "Jogak Expander";
pub(crate) const ICON_SIZE: i32 = 32;

pub(crate) fn menu(on: bool) -> [(Item, &'static str); 5] {
    [
        (Item::Toggle, if on { "Turn Off" } else { "Turn On" }),
        (Item::OpenConfig, "Open Config"),
        (Item::OpenMatch, "Open Match"),
        (Item::Reload, "Reload All Match Files"),
        (Item::Exit, "Exit"),
    ]
}

/// 가 on a rounded square, blue or grey, as rows of ARGB.
pub(crate) fn icon(on: bool) -> impl Iterator<Item = u32> {
    const STROKES: [[i32; 4]; 4] =
        [[6, 8, 16, 11], [13, 8, 16, 23], [20, 5, 23, 27], [23, 14, 28, 17]];
    (0..ICON_SIZE * ICON_SIZE).map(move |index| {
        let (x, y) = (index % ICON_SIZE, index / ICON_SIZE);
        let inked = |&[left, top, right, bottom]: &[i32; 4]| {
            (left..right).contains(&x) && (top..bottom).contains(&y)
        };
        let past_corner = |at: i32| (at - at.clamp(6, ICON_SIZE - 7)).pow(2);
        match (past_corner(x) + past_corner(y) > 40, STROKES.iter().any(inked), on) {
            (true, _, _) => 0,
            (_, true, _) => 0xffff_ffff,
            (_, _, true) => 0xff1f_6feb,
            (_, _, false) => 0xff80_8080,
        }
    })
}
