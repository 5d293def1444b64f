//! What a class's name says about it. Saves hold no sizes, so these are approximate.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use Category::*;

/// What a building is for. It gives the colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Category {
    Production,
    Smelting,
    Extraction,
    Power,
    Storage,
    Belts,
    Pipes,
    Wires,
    Transport,
    Special,
    Foundations,
    Walls,
    Other,
}

impl Category {
    /// In the order of the legend.
    pub const ALL: [Self; 13] = [
        Production,
        Smelting,
        Extraction,
        Power,
        Storage,
        Belts,
        Pipes,
        Wires,
        Transport,
        Special,
        Foundations,
        Walls,
        Other,
    ];

    /// As sRGB.
    pub const fn color(self) -> [u8; 3] {
        match self {
            Production => [0x4c, 0x9f, 0xf0],
            Smelting => [0xf2, 0x6b, 0x4e],
            Extraction => [0xd9, 0x6c, 0xc4],
            Power => [0xf5, 0xd0, 0x4c],
            Storage => [0x62, 0xc7, 0x7e],
            Belts => [0xf0, 0xa3, 0x4a],
            Pipes => [0x45, 0xd3, 0xd0],
            Wires => [0xe8, 0xe2, 0xa8],
            Transport => [0xa4, 0x92, 0xf2],
            Special => [0xf4, 0xf1, 0xea],
            Foundations => [0x3a, 0x46, 0x58],
            Walls => [0x9a, 0xa8, 0xbb],
            Other => [0x80, 0x8a, 0x99],
        }
    }
}

/// The classes that a click can place.
pub const PLACEABLE: [&str; 12] = [
    "ConstructorMk1",
    "AssemblerMk1",
    "ManufacturerMk1",
    "OilRefinery",
    "SmelterMk1",
    "FoundryMk1",
    "MinerMk2",
    "GeneratorCoal",
    "StorageContainerMk1",
    "IndustrialTank",
    "Foundation_8x1_01",
    "Wall_8x4_01",
];

const DEFAULT_FOOTPRINT: (Category, f32, f32) = (Other, 2.0, 2.0);
const ROUND: [&str; 5] = ["Tank", "SpaceElevator", "PowerPole", "Fracking", "GeneratorFuel"];

/// A part of a name, and metres along the building's X and Y. The first match counts.
#[rustfmt::skip]
const RULES: &[(&str, Category, f32, f32)] = &[
    ("Integrated", Other, 1.0, 1.0), ("Sign", Other, 0.3, 1.0), ("Screen", Other, 0.5, 0.5),
    ("Constructor", Production, 8.0, 10.0), ("Assembler", Production, 10.0, 15.0),
    ("Manufacturer", Production, 18.0, 20.0), ("OilRefinery", Production, 10.0, 20.0),
    ("Packager", Production, 8.0, 8.0), ("Blender", Production, 18.0, 16.0),
    ("HadronCollider", Production, 38.0, 24.0), ("Converter", Production, 16.0, 16.0),
    ("QuantumEncoder", Production, 22.0, 48.0),
    ("Smelter", Smelting, 5.0, 9.0), ("Foundry", Smelting, 10.0, 9.0),
    ("Miner", Extraction, 6.0, 14.0), ("OilPump", Extraction, 8.0, 13.0),
    ("WaterPump", Extraction, 19.0, 19.0), ("FrackingSmasher", Extraction, 20.0, 20.0),
    ("FrackingExtractor", Extraction, 4.0, 4.0),
    ("GeneratorCoal", Power, 10.0, 26.0), ("GeneratorFuel", Power, 20.0, 20.0),
    ("GeneratorNuclear", Power, 36.0, 43.0), ("GeneratorGeo", Power, 19.0, 20.0),
    ("Generator", Power, 8.0, 8.0), ("AlienPower", Power, 28.0, 28.0),
    ("PowerStorage", Power, 6.0, 6.0), ("PowerSwitch", Power, 1.0, 2.0),
    ("PowerTower", Wires, 5.0, 5.0), ("PowerPole", Wires, 1.0, 1.0),
    ("PowerLine", Wires, 0.15, 0.15), ("LightsLine", Wires, 0.15, 0.15),
    ("IndustrialTank", Pipes, 13.0, 13.0), ("StorageTank", Pipes, 5.0, 5.0),
    ("StorageContainer", Storage, 5.0, 10.0), ("CentralStorage", Storage, 5.0, 10.0),
    ("Storage", Storage, 2.0, 1.0),
    ("Splitter", Belts, 3.0, 3.0), ("Merger", Belts, 3.0, 3.0), ("ConveyorLift", Belts, 2.0, 2.0),
    ("ConveyorBelt", Belts, 1.4, 1.4), ("ConveyorPole", Belts, 0.5, 2.0),
    ("ConveyorCeiling", Belts, 0.5, 2.0),
    ("Hyper", Transport, 1.2, 1.2), ("Signal", Transport, 1.0, 1.0),
    ("RailroadTrack", Transport, 3.0, 3.0), ("Train", Transport, 16.0, 34.0),
    ("TruckStation", Transport, 22.0, 16.0), ("DroneStation", Transport, 24.0, 24.0),
    ("JumpPad", Transport, 6.0, 6.0), ("LandingPad", Transport, 10.0, 10.0),
    ("Portal", Transport, 20.0, 12.0),
    ("PipelinePump", Pipes, 3.0, 2.0), ("PipelineJunction", Pipes, 2.0, 2.0),
    ("Pipe", Pipes, 1.1, 1.1), ("Valve", Pipes, 1.5, 1.5),
    ("SpaceElevator", Special, 54.0, 54.0), ("TradingPost", Special, 14.0, 26.0),
    ("ResourceSinkShop", Special, 4.0, 6.0), ("ResourceSinkInfo", Other, 1.0, 1.0),
    ("ResourceSink", Special, 16.0, 13.0), ("Mam", Special, 5.0, 9.0),
    ("Workshop", Special, 10.0, 7.0), ("WorkBench", Special, 6.0, 3.0),
    ("LookoutTower", Special, 7.0, 7.0), ("RadarTower", Special, 10.0, 10.0),
    ("BlueprintDesigner", Foundations, 40.0, 40.0),
    ("Passthrough", Other, 2.0, 2.0), ("Light", Other, 1.0, 1.0), ("Ladder", Other, 0.4, 1.0),
    ("Wall", Walls, 0.5, 8.0), ("Door", Walls, 0.5, 4.0), ("Gate_Auto", Walls, 0.5, 8.0),
    ("Fence", Walls, 0.3, 4.0), ("Railing", Walls, 0.3, 4.0), ("Barrier", Walls, 0.6, 4.0),
    ("Beam", Walls, 1.0, 1.0), ("Pillar", Walls, 2.0, 2.0),
    ("Walkway", Foundations, 4.0, 4.0), ("Catwalk", Foundations, 4.0, 4.0),
    ("Foundation", Foundations, 8.0, 8.0), ("Ramp", Foundations, 8.0, 8.0),
    ("Roof", Foundations, 8.0, 8.0), ("Stair", Foundations, 8.0, 8.0),
    ("Floor", Foundations, 8.0, 8.0), ("8x8", Foundations, 8.0, 8.0),
    ("Frame", Foundations, 8.0, 8.0), ("Road", Foundations, 8.0, 8.0),
];

/// A kind of building.
#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    /// The game's name, without `Build_` and `_C`.
    pub name: String,
    /// What it is for.
    pub category: Category,
    /// Its box in metres. The height matters only for one that is tilted.
    pub size: Vec3,
    /// Whether its footprint is a circle.
    pub round: bool,
}

impl Class {
    /// Any name gives a class: one that is unknown gets the default footprint.
    pub fn named(name: &str) -> Self {
        // The game's foundations include quarter pipes.
        let key = if name.contains("QuarterPipe") { "Foundation" } else { name };
        let rule = RULES.iter().find(|rule| key.contains(rule.0));
        let (category, x, mut y) = rule.map_or(DEFAULT_FOOTPRINT, |rule| (rule.1, rule.2, rule.3));
        if category == Walls && y > 2.0 {
            y = stated_width(name).unwrap_or(y);
        }
        let round = ROUND.iter().any(|part| name.contains(part));
        Self { name: name.into(), category, size: Vec3::new(x, y, x.min(y).min(4.0)), round }
    }

    /// The name in words: `ConveyorBeltMk1` is "Conveyor Belt Mk1".
    pub fn label(&self) -> String {
        let mut label = String::new();
        for letter in self.name.chars() {
            if letter.is_uppercase() && label.ends_with(char::is_lowercase) {
                label.push(' ');
            }
            label.push(if letter == '_' || letter.is_control() { ' ' } else { letter });
        }
        label
    }
}

/// The 8 of `Wall_8x4_01`.
fn stated_width(name: &str) -> Option<f32> {
    name.split('_').find_map(|word| word.split_once('x')?.0.parse::<u8>().ok()).map(f32::from)
}
