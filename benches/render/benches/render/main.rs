//! Wall time for each frame, with the GPU drained at the end. `docs/performance.md` has the method.
//!
//! Cases begin with `gpu/` on a GPU, at 1920×1080, and with `cpu/` on a software driver, at 640×360.

mod bevy;
mod ours;
mod setup;

use std::cell::LazyCell;
use std::time::Duration;

use jogak_bench::criterion::Bencher;
use jogak_bench::{Suite, output_folder};
use jogak_render_vk::glam::{IVec3, UVec2};
use jogak_render_vk::{Gpu, GpuDesc, Lighting, Settings};
use jogak_scenes::{Layout, NAMES};

use bevy::Bevy;
use ours::Ours;

/// Something that draws frames and waits for them.
trait Frames {
    fn time(&mut self, frames: u64) -> Duration;
}

struct Cases {
    suite: Suite,
    gpu: Gpu,
    size: UVec2,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::new(&GpuDesc::default())?;
    println!("Device: {}", gpu.name());
    std::fs::create_dir_all(output_folder())?;
    let size = if gpu.is_software() { UVec2::new(640, 360) } else { UVec2::new(1920, 1080) };
    let mut cases = Cases { suite: Suite::new("render"), gpu, size };
    cases.beside_bevy();
    cases.switches();
    cases.lighting_modes();
    cases.scale();
    setup::all(&mut cases.suite, &cases.gpu);
    Ok(cases.suite.finish()?)
}

impl Cases {
    fn name(&self, case: &str) -> String {
        format!("{}/{case}", if self.gpu.is_software() { "cpu" } else { "gpu" })
    }

    /// `make` runs only if the case is not filtered out. `who` is a peer's name, or `None` for ours.
    fn time<F: Frames>(
        &mut self,
        case: &str,
        who: Option<&str>,
        make: impl FnOnce(&Gpu, UVec2) -> F,
    ) {
        // Beside Bevy, enough frames that its pipeline of threads and queues is full for most of them.
        let least = if !NAMES.contains(&case) {
            1
        } else if self.gpu.is_software() {
            3
        } else {
            20
        };
        let (case, mut frames) = (self.name(case), LazyCell::new(|| make(&self.gpu, self.size)));
        let routine = |bencher: &mut Bencher| {
            let frames = LazyCell::force_mut(&mut frames);
            bencher.iter_custom(|count| {
                frames.time(count.max(least)).mul_f64(count as f64 / count.max(least) as f64)
            });
        };
        match who {
            Some(peer) => self.suite.peer(&case, peer, routine),
            None => self.suite.ours(&case, routine),
        }
    }

    fn beside_bevy(&mut self) {
        for scene in NAMES {
            let picture = |who: &str| output_folder().join(format!("{scene}-{who}.png"));
            self.time(scene, None, |gpu, size| {
                Ours::scene(gpu, size, named(scene), Settings::default()).saved(&picture("ours"))
            });
            self.suite.counts_heap = false;
            for (peer, occlusion) in [("bevy", false), ("bevy-occlusion", true)] {
                self.time(scene, Some(peer), |gpu, size| {
                    Bevy::start(gpu.name(), scene, size, occlusion).saved(&picture(peer))
                });
            }
            self.suite.counts_heap = true;
        }
    }

    /// What each optimisation buys: the "peer" is this renderer without it.
    fn switches(&mut self) {
        for scene in NAMES {
            for (without, settings) in [
                (None, Settings::default()),
                (
                    Some("(no-occlusion)"),
                    Settings { occlusion_culling: false, ..Settings::default() },
                ),
                (
                    Some("(no-shadow-cache)"),
                    Settings { shadow_cache: false, ..Settings::default() },
                ),
                (Some("(no-lod)"), Settings { lod_error: 0.0, ..Settings::default() }),
                (Some("(full-resolution)"), ours::full_resolution()),
                (
                    Some("(volumes)"),
                    Settings { lighting: Lighting::Volumes, ..Settings::default() },
                ),
                (
                    Some("(none-of-these)"),
                    Settings {
                        occlusion_culling: false,
                        shadow_cache: false,
                        lod_error: 0.0,
                        ..ours::full_resolution()
                    },
                ),
            ] {
                self.time(&format!("switches/{scene}"), without, |gpu, size| {
                    Ours::scene(gpu, size, named(scene), settings)
                });
            }
        }
    }

    /// The hall with fewer lamps, and with nothing else that costs much.
    fn lighting_modes(&mut self) {
        for lights in [16, 256, 4096] {
            for (who, lighting) in [
                (None, Lighting::Volumes),
                (Some("(clustered)"), Lighting::Clustered),
                (Some("(naive)"), Lighting::Naive),
            ] {
                self.time(&format!("volumes/{lights}"), who, |gpu, size| {
                    let mut layout = Layout::hall(16, 16);
                    layout.lamps = layout
                        .lamps
                        .into_iter()
                        .step_by(4096 / lights + usize::from(lights == 16))
                        .collect();
                    layout.things.retain(|thing| thing.size.x > 1.0);
                    Ours::scene(
                        gpu,
                        size,
                        layout,
                        Settings {
                            lighting,
                            ao: None,
                            ssr: None,
                            shadows: false,
                            ..Settings::default()
                        },
                    )
                });
            }
        }
    }

    /// The larger building is taller and wider, so the camera sees a row of the same length.
    fn scale(&mut self) {
        for (objects, rooms) in [(20_480, IVec3::new(16, 4, 16)), (204_800, IVec3::new(16, 10, 64))]
        {
            let make = |gpu: &Gpu, size| {
                Ours::scene(gpu, size, Layout::rooms(rooms), Settings::default()).recording_only()
            };
            self.time(&format!("record/{objects}"), None, make);
        }
        for (count, sorted) in [(10_000, false), (1_000_000, false), (1_000_000, true)] {
            let case = format!("particles/{count}{}", if sorted { "-sorted" } else { "" });
            self.time(&case, None, |gpu, size| Ours::particles(gpu, size, count, sorted));
        }
        for count in [100, 1000] {
            self.time(&format!("effects/{count}"), None, |gpu, size| Ours::fires(gpu, size, count));
        }
        for count in [1000, 100_000] {
            self.time(&format!("sprites/{count}"), None, |gpu, size| {
                Ours::sprites(gpu, size, count)
            });
        }
        self.time("skinned/1000", None, |gpu, size| Ours::crowd(gpu, size, 1000));
    }
}

fn named(scene: &str) -> Layout {
    Layout::named(scene).expect("one of NAMES")
}
