use std::num::NonZeroU8;

use egui::{Key, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use glam::{Quat, Vec3};
use jogak_inspector::{Inspector, Schema};
use jogak_reflect::{AssetPath, Guid, Reflect, Value};

use crate::both;

#[derive(Default, Reflect)]
struct Lamp {
    name: String,
    on: bool,
    /// How far the light reaches.
    #[reflect(range = 0.0..=0.3)]
    reach: f32,
    bulbs: u8,
    seed: u64,
    position: Vec3,
    rotation: Quat,
    color: Vec3,
    #[reflect(get = Self::degrees, set = Self::set_degrees)]
    cone: f64,
    #[reflect(read_only)]
    serial: u32,
    texture: AssetPath,
    target: Guid,
}

impl Lamp {
    fn degrees(&self) -> f64 {
        self.cone.to_degrees()
    }

    fn set_degrees(&mut self, degrees: f64) {
        self.cone = degrees.to_radians();
    }
}

#[test]
fn a_drag_or_a_run_of_typing_is_one_step_of_undo() {
    both(Lamp::default, |panel| {
        panel.drag("position.y", 100.0);
        let first = panel.value().position;
        assert!(first.y > 0.5 && first.x == 0.0);
        panel.drag("position.y", 100.0);
        panel.enter("name", "가로등 lamp");
        assert_eq!(panel.value().name, "가로등 lamp");
        panel.click("on");
        panel.click("on");
        assert_eq!(
            panel.steps(),
            ["Set position.y", "Set position.y", "Set name", "Set on", "Set on"]
        );
        (0..4).for_each(|_| panel.undo());
        assert_eq!((panel.value().position, panel.shown("name")), (first, String::new()));
    });
}

#[test]
fn numbers_keep_to_their_range_type_and_digits() {
    both(Lamp::default, |panel| {
        panel.drag("slide reach", 500.0);
        assert_eq!((panel.value().reach, panel.steps().len()), (0.3, 1));
        panel.enter("reach", "-4");
        panel.enter("bulbs", "300");
        panel.enter("position.x", "NaN");
        panel.enter("position.z", "1e300");
        let lamp = panel.value();
        assert_eq!((lamp.reach, lamp.bulbs, lamp.position), (0.0, 255, Vec3::Z * f32::MAX));
        for seed in [(1 << 60) + 1, u64::MAX, 7] {
            panel.enter("seed", &seed.to_string());
            assert_eq!(panel.value().seed, seed);
        }
    });
}

#[test]
fn looking_changes_nothing() {
    let odd = || Lamp {
        reach: 9.0,
        position: Vec3::new(1.234_567_9, f32::NAN, f32::INFINITY),
        rotation: Quat::from_xyzw(0.0, 0.0, 0.0, 0.0),
        color: Vec3::new(-1.0, 40.0, f32::NAN),
        ..Lamp::default()
    };
    both(odd, |panel| {
        panel.click("name");
        (0..40).for_each(|_| panel.press(Key::Tab));
        panel.click("pick color");
        panel.press(Key::Escape);
        panel.drag("serial", 50.0);
        assert!(panel.0.get_by_label("serial").accesskit_node().is_disabled());
        assert_eq!(panel.steps(), [""; 0]);
    });
}

#[test]
fn getters_setters_and_tooltips_are_used() {
    both(
        || Lamp { cone: 30f64.to_radians(), ..Lamp::default() },
        |panel| {
            assert_eq!(panel.shown("cone"), "30");
            panel.enter("cone", "90");
            assert_eq!(panel.value().cone, 90f64.to_radians());
            panel.0.get_by_label("label reach").hover();
            panel.settle();
            assert!(panel.has("How far the light reaches.") && panel.has("Reach · f32 · 0..=0.3"));
        },
    );
}

#[test]
fn rotations_are_degrees_that_do_not_flip() {
    both(Lamp::default, |panel| {
        panel.enter("rotation.y", "90");
        assert!((panel.value().rotation * Vec3::Z).abs_diff_eq(Vec3::X, 1e-6));
        panel.drag("rotation.x", 240.0);
        let pitch: f32 = panel.shown("rotation.x").trim_end_matches('°').parse().unwrap();
        assert!(pitch > 100.0 && panel.shown("rotation.y") == "90°");
        let expected =
            Quat::from_rotation_y(90f32.to_radians()) * Quat::from_rotation_x(pitch.to_radians());
        assert!(panel.value().rotation.abs_diff_eq(expected, 1e-6));
        panel.undo();
        assert_eq!([panel.shown("rotation.x"), panel.shown("rotation.y")], ["0°", "90°"]);
    });
}

#[test]
fn a_picked_colour_keeps_its_brightness() {
    both(
        || Lamp { color: Vec3::new(4.0, 0.0, 0.0), ..Lamp::default() },
        |panel| {
            let swatch = panel.0.get_by_label("pick color").rect();
            panel.click("pick color");
            // The strip of hues is the lowest thing in the picker.
            let layer = panel.0.ctx.layer_id_at(swatch.center() + vec2(0.0, 60.0)).unwrap();
            let picker = panel.0.ctx.memory(|memory| memory.area_rect(layer.id)).unwrap();
            panel.drag_from(picker.left_bottom() + vec2(20.0, -15.0), 80.0);
            let color = panel.value().color;
            assert!(color.y == 4.0 && color.x < 1.0, "{color}");
            assert_eq!(panel.steps(), ["Set color"]);
        },
    );
}

#[test]
fn references_are_set_whole_or_picked() {
    both(Lamp::default, |panel| {
        panel.write("texture", "half");
        assert_eq!(panel.value().texture.as_str(), "");
        panel.press(Key::Escape);
        panel.enter("target", "no GUID");
        assert_eq!((panel.steps().len(), panel.shown("target")), (0, Guid::default().to_string()));

        panel.enter("target", &Guid::from(5).to_string());
        panel.write("texture", "stone.png");
        panel.click("on");
        let lamp = panel.value();
        assert_eq!((lamp.target, lamp.texture.as_str(), lamp.on), (5.into(), "stone.png", true));
        panel.click("pick texture");
        panel.click("wood for texture");
        assert_eq!(panel.value().texture.as_str(), "wood.png");
    });
}

trait Weapon: Reflect {}
jogak_reflect::interface!(Weapon);

#[derive(Reflect)]
#[reflect(implements(Weapon))]
struct Axe(u32);
impl Weapon for Axe {}

#[derive(Reflect)]
#[reflect(implements(Weapon))]
enum Bow {
    Short,
    Long,
}
impl Weapon for Bow {}

/// It has no default, and its first variant never ends.
#[derive(Debug, PartialEq, Reflect)]
enum Shape {
    Twice(Box<Shape>),
    Ball {
        #[reflect(default = 2.0)]
        radius: f32,
    },
    Point,
}

#[derive(Reflect)]
struct Kit {
    shape: Shape,
    weapon: Option<Box<dyn Weapon>>,
    limit: Option<Option<NonZeroU8>>,
}

#[test]
fn variants_options_and_trait_objects_are_switched() {
    both(
        || Kit { shape: Shape::Point, weapon: None, limit: Some(NonZeroU8::new(3)) },
        |panel| {
            panel.click("choose shape");
            panel.click("Ball");
            assert_eq!(panel.value().shape, Shape::Ball { radius: 2.0 });
            panel.click("choose shape");
            panel.click("Twice");
            panel.enter("shape.0.radius", "5");
            assert_eq!(panel.value().shape, Shape::Twice(Shape::Ball { radius: 5.0 }.into()));

            let weapon = |kit: &Kit| format!("{:?}", kit.weapon.as_deref().unwrap().as_reflect());
            panel.click("has weapon");
            panel.enter("weapon.0", "9");
            assert_eq!(weapon(panel.value()), "Axe 9");
            panel.click("choose weapon");
            panel.click("Bow");
            panel.0.get_all_by_label("choose weapon").last().unwrap().click();
            panel.settle();
            panel.click("Long");
            assert_eq!(weapon(panel.value()), "Bow \"Long\"");

            for expected in [Some(None), Some(NonZeroU8::new(1))] {
                panel.0.get_all_by_label("has limit").last().unwrap().click();
                panel.settle();
                assert_eq!(panel.value().limit, expected);
            }
        },
    );
}

#[test]
fn a_value_that_its_schema_does_not_describe_is_still_shown() {
    let deep = (0..200).fold(Value::Int(0), |inner, _| Some(inner).into());
    let fields =
        [("position", true.into()), ("new", 3.into()), ("rotation", [1, 2].into()), ("deep", deep)];
    let value = Value::from_fields(fields);
    for schema in [Schema::default(), std::thread::spawn(Schema::of::<Lamp>).join().unwrap()] {
        let frame = |ui: &mut egui::Ui, patches: &mut String| {
            let edited = Inspector::new("stale").show_value(ui, &schema, &value);
            patches.extend(edited.map(|edited| edited.patch.to_string()));
        };
        let mut harness = Harness::new_ui_state(frame, String::new());
        harness.get_by_label("position").click();
        harness.run();
        assert_eq!(harness.state(), "set position = false\n");
        assert_eq!(harness.get_by_label("rotation[1]").value().unwrap(), "2");
        assert!(harness.query_by_label("too deep to show").is_some());
    }
}
