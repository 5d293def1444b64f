//! A plausible factory: sites of production lines on foundations, in a spiral, joined by railways.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use glam::{Affine2, IVec2, Vec2, vec2};
use jogak_shell::Budget;

use crate::Progress;
use crate::building::{Building, centimetres};
use crate::factory::{Builder, Factory, Full};

const TILE: f32 = 8.0;
/// From one site to the next. The largest fits whichever way it is turned.
const SPACING: f32 = 235.0;
const BELT: &str = "ConveyorBeltMk3";
const PIPE: &str = "Pipeline";

/// What a site makes: its rows' machines in turn, what feeds them, and what extracts that.
#[rustfmt::skip]
const THEMES: [(&[&str], &str, &str); 6] = [
    (&["SmelterMk1", "ConstructorMk1", "AssemblerMk1", "StorageContainerMk1"], BELT, "MinerMk2"),
    (&["FoundryMk1", "FoundryMk1", "ConstructorMk1", "ConstructorMk1"], BELT, "MinerMk3"),
    (&["ConstructorMk1", "AssemblerMk1", "ManufacturerMk1", "StorageContainerMk1"], BELT, "MinerMk2"),
    (&["OilRefinery", "IndustrialTank", "Blender", "Packager"], PIPE, "OilPump"),
    (&["SmelterMk1", "SmelterMk1", "ConstructorMk1", "AssemblerMk1"], BELT, "MinerMk1"),
    (&["GeneratorCoal", "GeneratorFuel", "PowerStorageMk1"], PIPE, "WaterPump"),
];

/// Exactly `count` buildings, the same every time.
pub async fn generate(count: usize, progress: &Progress, budget: &Budget) -> Result<Factory, Full> {
    let (builder, random) = (Builder::default(), Rng::with_seed(7));
    let mut site = Site { builder, count, random, frame: Affine2::IDENTITY, floor: 0.0 };
    let (mut cell, mut heading, mut station) = (IVec2::ZERO, IVec2::X, None);
    while site.builder.ids() < count {
        let jitter = vec2(site.random.f32(), site.random.f32()) * 36.0;
        let along =
            heading.as_vec2().to_angle() + [0.0, 0.0, 0.26, -0.26, 0.52][site.random.usize(..5)];
        site.frame = Affine2::from_angle_translation(along, cell.as_vec2() * SPACING + jitter);
        site.floor = 4.0 * site.random.u8(..12) as f32;
        station = Some(site.build(station, budget).await?);
        progress.set(site.builder.ids() as f32 / count as f32);

        cell += heading;
        let IVec2 { x, y } = cell;
        if x == y || (x < 0 && x == -y) || (x > 0 && x == 1 - y) {
            heading = heading.perp();
        }
    }
    Ok(site.builder.finish())
}

/// Builds in a site's own coordinates, until the count is reached.
struct Site {
    builder: Builder,
    count: usize,
    random: Rng,
    frame: Affine2,
    floor: f32,
}

impl Site {
    /// Takes and returns the place and direction in which the railway leaves a site.
    async fn build(&mut self, from: Option<[Vec2; 2]>, budget: &Budget) -> Result<[Vec2; 2], Full> {
        let (machines, feed, extractor) = THEMES[self.random.usize(..THEMES.len())];
        let half = vec2(self.random.u8(6..11).into(), self.random.u8(5..9).into()) * TILE;
        let (mut top, mut trunk) = (-half.y, Vec::new());
        for machine in machines.iter().cycle() {
            if top > half.y - 3.0 * TILE {
                break;
            }
            let width = 2.0 * half.x - 2.0 * TILE * self.random.u8(..3) as f32;
            trunk.push(vec2(-half.x + 3.0, top + 3.0));
            top += self.line(machine, feed, vec2(-half.x, top), width)?;
            budget.pause().await;
        }
        self.path(feed, &trunk, 2.0)?;

        for &inlet in trunk.iter().take(self.random.usize(2..4)) {
            let at = vec2(-half.x - 22.0 - 14.0 * self.random.f32(), inlet.y + 14.0);
            self.put(extractor, at, 2.5, FRAC_PI_2)?;
            self.curve(feed, [at, Vec2::X], [inlet, Vec2::X], 2.0)?;
        }
        let track = -half.y - 10.0;
        for (class, x) in
            [("TrainStation", 17.0), ("TrainDockingStation", 0.0), ("TrainDockingStation", -17.0)]
        {
            self.put(class, vec2(x, track - 9.0), 0.5, 0.0)?;
        }
        let [entry, exit] = [-40.0, 40.0].map(|x| vec2(x, track));
        self.path("RailroadTrack", &[entry, exit], 1.0)?;
        if let Some([at, direction]) = from {
            let local = self.frame.inverse();
            let start = [local.transform_point2(at), local.transform_vector2(direction)];
            self.curve("RailroadTrack", start, [entry, Vec2::X], 1.0)?;
        }
        if self.builder.ids() < 1000 && from.is_none() {
            self.put("SpaceElevator", vec2(half.x + 32.0, 20.0), 0.0, 0.0)?;
        }
        Ok([self.frame.transform_point2(exit), self.frame.transform_vector2(Vec2::X)])
    }

    /// A row of machines between two manifolds, on a walled floor. Returns its depth.
    fn line(&mut self, machine: &str, feed: &str, corner: Vec2, width: f32) -> Result<f32, Full> {
        let size = self.builder.class(machine)?.1.size;
        let depth = ((size.y + 14.0) / TILE).ceil() * TILE;
        for row in 0..(depth / TILE) as u32 {
            let y = (row as f32 + 0.5) * TILE;
            for column in 0..(width / TILE) as u32 {
                let at = corner + vec2((column as f32 + 0.5) * TILE, y);
                self.put("Foundation_8x1_01", at, -0.5, 0.0)?;
            }
            self.put("Wall_8x4_01", corner + vec2(0.0, y), 0.0, PI)?;
            self.put("Wall_8x4_01", corner + vec2(width, y), 0.0, 0.0)?;
        }
        let [split, merge] = match feed {
            PIPE => ["PipelineJunction_Cross"; 2],
            _ => ["ConveyorAttachmentSplitter", "ConveyorAttachmentMerger"],
        };
        let pitch = size.x + 2.0;
        let (mut before, mut pole) = (corner + 3.0, None);
        for index in 0..((width - 10.0) / pitch) as u32 {
            let x = corner.x + 8.0 + (index as f32 + 0.5) * pitch;
            let [input, middle, output] =
                [3.0, depth / 2.0, depth - 3.0].map(|y| vec2(x, corner.y + y));
            self.path(feed, &[before, input], 1.0)?;
            self.path(feed, &[input, middle], 0.0)?;
            self.path(BELT, &[middle, output], 0.0)?;
            if index > 0 {
                self.path(BELT, &[output - Vec2::X * pitch, output], 1.0)?;
            }
            self.put(machine, middle, 0.1, 0.0)?;
            self.put(split, input, 1.1, 0.0)?;
            self.put(merge, output, 1.1, 0.0)?;
            before = input;
            if index % 2 == 0 {
                let at = middle + vec2(pitch, size.y + 2.0) / 2.0;
                self.put("PowerPoleMk2", at, 7.1, 0.0)?;
                self.path("PowerLine", &[pole.replace(at).unwrap_or(middle), at], 7.0)?;
            }
        }
        Ok(depth)
    }

    fn put(&mut self, class: &str, at: Vec2, height: f32, angle: f32) -> Result<(), Full> {
        let lightweight = class.starts_with("Foundation") || class.starts_with("Wall");
        let (index, class) = self.builder.class(class)?;
        let angle = (angle + self.frame.matrix2.x_axis.to_angle()) % TAU;
        let at = self.frame.transform_point2(at);
        let building = Building::new(index, at, self.floor + height, angle, class.size.truncate());
        self.push(Building { lightweight, ..building }, &[])
    }

    fn path(&mut self, class: &str, points: &[Vec2], height: f32) -> Result<(), Full> {
        let (index, class) = self.builder.class(class)?;
        let world = |&point| self.frame.transform_point2(point);
        let building = Building::new(
            index,
            world(&points[0]),
            self.floor + height,
            0.0,
            class.size.truncate(),
        );
        self.push(building, &points.iter().map(world).map(centimetres).collect::<Vec<_>>())
    }

    /// A Bézier curve between two places, each with a direction.
    fn curve(
        &mut self,
        class: &str,
        from: [Vec2; 2],
        to: [Vec2; 2],
        height: f32,
    ) -> Result<(), Full> {
        let reach = 0.5 * from[0].distance(to[0]);
        let [a, b, c, d] = [from[0], from[0] + from[1] * reach, to[0] - to[1] * reach, to[0]];
        let points: [Vec2; 17] = std::array::from_fn(|step| {
            let t = step as f32 / 16.0;
            let middle = b.lerp(c, t);
            a.lerp(b, t).lerp(middle, t).lerp(middle.lerp(c.lerp(d, t), t), t)
        });
        self.path(class, &points, height)
    }

    fn push(&mut self, building: Building, path: &[IVec2]) -> Result<(), Full> {
        if self.builder.ids() < self.count {
            self.builder.push(Some(building), path)
        } else {
            Ok(())
        }
    }
}
