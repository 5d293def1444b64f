use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use egui_kittest::kittest::{NodeT, Queryable};
use jogak_reflect::{Guid, Reflect};

use crate::both;

#[derive(Reflect)]
struct Item {
    #[reflect(default = Guid::random())]
    id: Guid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Reflect)]
enum Tag {
    Hot,
    Wet,
}

#[derive(Default, Reflect)]
struct Bag {
    #[reflect(range = 1..=6)]
    dice: Vec<u8>,
    items: Vec<Item>,
    notes: Vec<jogak_reflect::AssetPath>,
    scores: HashMap<String, i32>,
    tags: BTreeSet<Tag>,
}

#[test]
fn list_items_are_added_moved_copied_and_removed() {
    both(Bag::default, |panel| {
        (0..2).for_each(|_| panel.click("add to dice"));
        panel.enter("dice[1]", "9");
        assert_eq!(panel.value().dice, [1, 6]);
        for (action, expected) in [("Move down", &[6, 1][..]), ("Duplicate", &[6, 6, 1])] {
            panel.0.get_by_label("label dice[0]").click_secondary();
            panel.settle();
            panel.click(action);
            assert_eq!(panel.value().dice, expected);
        }
        panel.click("remove dice[2]");
        assert_eq!(panel.value().dice, [6, 6]);
        (0..3).for_each(|_| panel.undo());
        assert_eq!(panel.value().dice, [1, 6]);

        (0..2).for_each(|_| panel.click("add to items"));
        assert_ne!(panel.value().items[0].id, panel.value().items[1].id);
    });
}

#[test]
fn half_typed_text_stays_with_its_item_when_another_is_removed() {
    both(
        || Bag { notes: vec!["a".into(), "b".into(), "c".into()], ..Bag::default() },
        |panel| {
            panel.write("notes[1]", "typed");
            panel.click("remove notes[0]");
            assert_eq!(panel.value().notes, ["typed".into(), "c".into()]);
        },
    );
}

#[test]
fn maps_and_sets_take_new_keys_once() {
    both(Bag::default, |panel| {
        panel.enter("scores.new_key", "two words");
        assert!(panel.steps().is_empty());
        panel.click("add to scores");
        assert!(panel.0.get_by_label("add to scores").accesskit_node().is_disabled());
        panel.enter(r#"scores["two words"]"#, "-5");
        assert_eq!(panel.value().scores, [("two words".into(), -5)].into());

        panel.click("add to tags");
        panel.click("choose tags.new_key");
        panel.click("Wet");
        panel.click("add to tags");
        assert_eq!(panel.value().tags, [Tag::Hot, Tag::Wet].into());
        panel.click(r#"remove tags["Hot"]"#);
        assert_eq!(panel.value().tags, [Tag::Wet].into());
    });
}

static READS: AtomicUsize = AtomicUsize::new(0);

#[derive(Reflect)]
struct Counted(#[reflect(get = Self::read)] u32);

impl Counted {
    fn read(&self) -> u32 {
        READS.fetch_add(1, Relaxed);
        self.0
    }
}

#[test]
fn a_list_of_100_000_is_read_a_page_at_a_time() {
    both(
        || (0..100_000).map(Counted).collect::<Vec<_>>(),
        |panel| {
            panel.click("fold");
            panel.enter("go to in", "99999");
            READS.store(0, Relaxed);
            panel.0.step();
            assert!(READS.load(Relaxed) <= 32);
            assert_eq!(panel.0.query_all_by_label_contains("remove").count(), 32);
            panel.enter("[99999].0", "7");
            assert_eq!(panel.value()[99_999].0, 7);
            panel.click("previous page of");
            assert_eq!(panel.shown("[99936].0"), "99936");
            panel.click("add to");
            assert_eq!(panel.shown("[100000].0"), "0");
        },
    );
}
