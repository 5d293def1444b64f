//! Writes a small save in the layout of each game version.

pub(crate) const PLAYER: &str = "0123PLAYERID";
/// The header and save versions of games 1.0, 1.1 and 1.2.
pub(crate) const VERSIONS: [(u32, u32); 3] = [(13, 46), (14, 52), (14, 58)];

macro_rules! join {
    ($($part:expr),* $(,)?) => { [$(&$part[..]),*].concat() };
}

fn int(value: usize) -> [u8; 4] {
    (value as u32).to_le_bytes()
}

fn long(value: usize) -> [u8; 8] {
    (value as u64).to_le_bytes()
}

fn text(text: &str) -> Vec<u8> {
    if text.is_empty() {
        return int(0).into();
    } else if text.is_ascii() {
        return join![int(text.len() + 1), text.as_bytes(), [0]];
    }
    let units: Vec<u8> = text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect();
    join![(units.len() as i32 / -2).to_le_bytes(), units]
}

fn reference(path: &str) -> Vec<u8> {
    join![text(""), text(path)]
}

fn doubles(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn class(name: &str) -> String {
    format!("/Game/Build_{name}.Build_{name}_C")
}

/// For a save version.
struct Writer(u32);

impl Writer {
    fn since(&self, version: u32, bytes: &[u8]) -> Vec<u8> {
        if self.0 >= version { bytes.into() } else { Vec::new() }
    }

    fn property(&self, name: &str, kind: &str, inner: &str, value: &[u8]) -> Vec<u8> {
        let size = int(value.len());
        if self.0 >= 53 {
            return join![text(name), text(kind), int(1), text(inner), int(0), size, [0], value];
        }
        let guid = vec![0; if kind == "StructProperty" { 16 } else { 0 }];
        join![text(name), text(kind), size, int(0), text(inner), guid, [0], value]
    }

    /// An array of structs whose fields are vectors.
    fn array(&self, name: &str, structs: &[&[(&str, [f64; 3])]]) -> Vec<u8> {
        let mut elements = Vec::new();
        for fields in structs {
            for (name, vector) in *fields {
                elements.extend(self.property(name, "StructProperty", "Vector", &doubles(vector)));
            }
            elements.extend(text("None"));
        }
        if self.0 < 53 {
            elements = self.property(name, "StructProperty", "Element", &elements);
        }
        self.property(name, "ArrayProperty", "StructProperty", &join![int(structs.len()), elements])
    }

    /// Its entry in the table, and its data. It is at (10, 20, 3) m, turned a quarter clockwise.
    fn actor(&self, class: &str, properties: &[u8], tail: &[u8]) -> [Vec<u8>; 2] {
        let half = std::f32::consts::FRAC_1_SQRT_2;
        let transform = [0.0, 0.0, half, half, 1000.0, 2000.0, 300.0, 1.0, 1.0, 1.0];
        let transform = transform.map(f32::to_le_bytes).concat();
        let name = reference(&format!("Level.{}_1", class.rsplit('.').next().unwrap()));
        let data = join![
            reference(""),
            int(0),
            self.since(53, &[0]),
            properties,
            text("None"),
            int(0),
            tail
        ];
        [
            join![int(1), text(class), name, self.since(49, &int(8)), int(1), transform, int(0)],
            join![int(self.0 as usize), int(0), int(data.len()), data, self.since(53, &int(0))],
        ]
    }

    fn lightweight(&self, x: f64, recipe: &str) -> Vec<u8> {
        let transform = doubles(&[0.0, 0.0, 0.0, 1.0, x, 0.0, 50.0, 1.0, 1.0, 1.0]);
        let looks =
            join![reference("Swatch"), reference("").repeat(3), [0; 32], reference(""), [0]];
        let extra = join![self.since(48, &int(0)), self.since(53, &[0; 5])];
        join![transform, looks, reference(recipe), reference(""), extra]
    }

    fn body(&self) -> Vec<u8> {
        let spline: [&[_]; 2] = [
            &[("Location", [0.0; 3]), ("LeaveTangent", [1000.0, 0.0, 0.0])],
            &[("Location", [800.0, 800.0, 100.0]), ("ArriveTangent", [0.0, 1000.0, 0.0])],
        ];
        let wire = [("Locations", [100.0, 200.0, 700.0]), ("Locations", [5000.0, 200.0, 900.0])];
        let instances = join![
            self.since(48, &int(if self.0 >= 53 { 3 } else { 2 })),
            int(1),
            reference(&class("Foundation_8x1_01")),
            int(3),
            self.lightweight(0.0, "Recipe"),
            self.lightweight(800.0, ""),
            self.lightweight(1600.0, "Recipe"),
        ];
        let actors = [
            self.actor(&class("ConstructorMk1"), &[], &[]),
            self.actor("/Game/Char_Hog.Char_Hog_C", &[], &[]),
            self.actor(&class("ConveyorBeltMk1"), &self.array("mSplineData", &spline), &[]),
            self.actor(&class("PowerLine"), &self.array("mWireInstances", &[&wire]), &[]),
            self.actor(&class("ModdedThing"), &[0xff; 9], &[]),
            self.actor("/Script/FactoryGame.FGLightweightBuildableSubsystem", &[], &instances),
        ];
        let [table, data] = [0, 1].map(|side| {
            let blob = join![int(actors.len()), actors.each_ref().map(|a| &a[side][..]).concat()];
            join![long(blob.len()), blob]
        });
        let engine = join![int(0), int(522), int(1017), [0; 14], text("branch"), int(1), [0; 20]];
        let grids = join![int(1), text("Grid"), [0; 8], int(1), text("Cell"), int(7)];
        let empty = join![long(4), int(0)].repeat(2);
        let version = self.since(51, &int(self.0 as usize));
        let level = join![text("Level"), empty, version, int(0), self.since(53, &int(0))];
        let rest =
            join![self.since(53, &engine), grids, int(1), level, table, data, int(0), int(0)];
        join![long(rest.len()), rest]
    }
}

pub(crate) fn header((header, save): (u32, u32)) -> Vec<u8> {
    let name = if header >= 14 { text("공장") } else { Vec::new() };
    let options = text(&format!("?ClientIdentity={PLAYER}"));
    join![
        join![header.to_le_bytes(), save.to_le_bytes(), int(1), name, text("Map"), options],
        join![
            text("우리 공장"),
            [0; 17],
            text(""),
            int(0),
            text("id"),
            int(1),
            int(1),
            [0; 16],
            int(0)
        ],
    ]
}

/// A chunk that claims to inflate to `size`.
pub(crate) fn chunk(bytes: &[u8], size: usize) -> Vec<u8> {
    let mut buffer = vec![0; bytes.len() + 100];
    let (packed, _) = zlib_rs::compress_slice(&mut buffer, bytes, Default::default());
    let sizes = join![long(packed.len()), long(size)].repeat(2);
    join![int(0x9e2a_83c1), [0x22; 4], long(131_072), [3], sizes, packed]
}

pub(crate) fn body(save: u32) -> Vec<u8> {
    Writer(save).body()
}

pub(crate) fn save(versions: (u32, u32)) -> Vec<u8> {
    let chunks =
        body(versions.1).chunks(1000).flat_map(|part| chunk(part, part.len())).collect::<Vec<_>>();
    join![header(versions), chunks]
}
