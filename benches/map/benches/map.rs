//! The factory map: an edit beside a full redraw, frames against their budget, opening, and memory.

use std::path::Path;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use factory_map::{Building, Category, Change, Edit, Map, PROTOCOL, Source};
use fastrand::Rng;
use glam::{UVec2, Vec2};
use jogak_bench::Suite;
use jogak_net::{Conditions, Host, Joiner, Secret, Session, Settings, SimulatedLink};
use jogak_render_vk::{Gpu, GpuDesc};

const MILLION: usize = 1_000_000;
const SIZE: UVec2 = UVec2::new(1280, 720);
const BUDGET: Duration = Duration::from_millis(2);
const FRAME: Duration = Duration::from_micros(16_667);

/// A map, and the times of the frames that it has run within the budget.
struct Timed<'a> {
    gpu: &'a Gpu,
    map: Map,
    /// The thread's processor time, and the wall's.
    times: [Vec<Duration>; 2],
}

impl<'a> Timed<'a> {
    fn new(gpu: &'a Gpu, session: Option<Session>) -> Self {
        Self { gpu, map: Map::new(gpu, SIZE, session), times: Default::default() }
    }

    /// Recording is the render thread's work, so it is not timed.
    fn frame(&mut self, now: Duration) {
        let (cpu, wall) = (ThreadTime::now(), Instant::now());
        let strokes = self.map.frame(now, BUDGET).unwrap();
        self.times[0].push(cpu.elapsed());
        self.times[1].push(wall.elapsed());
        strokes.record(&mut self.gpu.frame().unwrap()).unwrap();
        self.gpu.wait_idle().unwrap();
    }

    fn settle(&mut self) {
        self.frame(Duration::ZERO);
        while !self.map.is_settled() {
            self.frame(Duration::ZERO);
        }
    }

    fn report(&mut self, case: &str) {
        for (clock, times) in ["CPU", "wall"].into_iter().zip(&mut self.times) {
            times.sort();
            let kept = times.partition_point(|&time| time <= BUDGET.mul_f32(1.25));
            let [median, slow, worst] =
                [50, 99, 100].map(|share| times[(times.len() - 1) * share / 100]);
            println!(
                "{case}, {clock}: {kept} of {} frames within 2.5 ms; median {median:.2?}, \
                 99th percentile {slow:.2?}, worst {worst:.2?}",
                times.len()
            );
        }
    }
}

/// Dismantles a building, or places one on top of it.
fn edit(map: &mut Map, random: &mut Rng) {
    let factory = map.model.factory().unwrap();
    let standing =
        |_| Some(random.u32(..factory.ids())).and_then(|id| Some((id, factory.get(id)?.0)));
    let (id, below) = (0..).find_map(standing).unwrap();
    let building =
        Building::new(0, below.center(), below.height() + 1.0, 0.5, Vec2::new(8.0, 10.0));
    let edit = match random.bool() {
        true => Edit::Dismantle { id, position: below.position },
        false => Edit::Place { class: "ConstructorMk1".into(), building },
    };
    map.model.edit(edit).unwrap();
}

/// With the whole million in view. `cpu` leaves out recording and the GPU; `drawn` waits for them.
fn edits(suite: &mut Suite, gpu: &Gpu) {
    let (mut map, mut random) = (Map::new(gpu, SIZE, None), Rng::with_seed(1));
    map.load(Source::Generated(MILLION));
    while !map.is_settled() {
        drop(map.frame(Duration::ZERO, Duration::MAX));
    }
    for (case, drawn) in [("edit/cpu", false), ("edit/drawn", true)] {
        let finish = |map: &mut Map| {
            let strokes = map.frame(Duration::ZERO, Duration::MAX).unwrap();
            assert!(map.is_settled());
            if drawn {
                strokes.record(&mut gpu.frame().unwrap()).unwrap();
                gpu.wait_idle().unwrap();
            }
        };
        suite.ours(case, |bencher| {
            bencher.iter(|| {
                edit(&mut map, &mut random);
                finish(&mut map);
            });
        });
        suite.peer(case, "(full redraw)", |bencher| {
            bencher.iter(|| {
                map.picture.invalidate(Change::Everything);
                finish(&mut map);
            });
        });
    }
}

/// Loading, drawing, a filter, zooming in, a drag and a reload, with edits. No frame is idle.
fn frames(gpu: &Gpu) {
    let (mut timed, mut random) = (Timed::new(gpu, None), Rng::with_seed(2));
    timed.map.load(Source::Generated(MILLION));
    timed.settle();
    println!("frames: a million are on screen after {} frames", timed.times[0].len());
    timed.map.filter.hidden_categories.insert(Category::Foundations);
    for frame in 0..300 {
        match frame {
            120..180 => timed.map.view.zoom_at(SIZE.as_vec2() / 2.0, 1.03),
            180.. => timed.map.view.center.x += 5.0 / timed.map.view.zoom,
            _ => {}
        }
        edit(&mut timed.map, &mut random);
        timed.frame(Duration::ZERO);
    }
    timed.map.load(Source::Generated(MILLION));
    timed.settle();
    timed.report("frames");
}

/// Both ends of a transfer of a million, in virtual time, while the host edits.
fn sharing(gpu: &Gpu) {
    let bad = Conditions { loss: 0.05, delay: Duration::from_millis(50), ..Default::default() };
    let (link, secret, config) =
        (SimulatedLink::new(1, bad), Secret::generate(), Settings::new(PROTOCOL));
    let host = Host::new(link.socket(), &secret, config);
    let joiner = Joiner::new(link.socket(), host.address(), &secret, config);
    let mut host = Timed::new(gpu, Some(Session::Host(host.into())));
    let mut joiner = Timed::new(gpu, Some(Session::Joiner(joiner.into())));
    host.map.load(Source::Generated(MILLION));
    let mut random = Rng::with_seed(3);
    while !joiner.map.is_settled() {
        if host.map.model.is_settled() && random.u8(..4) == 0 {
            edit(&mut host.map, &mut random);
        }
        let now = link.advance(FRAME);
        host.frame(now);
        joiner.frame(now);
    }
    host.report("sharing, host");
    joiner.report("sharing, joiner");
}

/// At 60 frames a second, the time to open a save is the number of frames that it takes.
fn open(gpu: &Gpu) {
    let Some(corpus) = std::env::var_os("JOGAK_CORPUS") else {
        return println!("open: needs JOGAK_CORPUS");
    };
    let mut timed = Timed::new(gpu, None);
    timed.map.load(Source::Save(Path::new(&corpus).join("map/Dunarr-027.sav")));
    timed.settle();
    let (frames, work) = (timed.times[1].len() as u32, timed.times[1].iter().sum::<Duration>());
    println!("open: {work:.0?} of work, in {frames} frames or {:.0?}", FRAME * frames);
    timed.report("open");
}

fn reloads(gpu: &Gpu) {
    let mut map = Map::new(gpu, SIZE, None);
    for reloads in 0..=50 {
        map.load(Source::Generated(MILLION));
        // Close up, or a software driver would take minutes.
        (map.unfitted, map.view.zoom) = (false, 0.5);
        while !map.is_settled() {
            map.frame(Duration::ZERO, BUDGET).unwrap().record(&mut gpu.frame().unwrap()).unwrap();
        }
        if reloads % 10 == 0 {
            gpu.wait_idle().unwrap();
            let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
            let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
            let (resident, video) = (resident.unwrap_or("unknown").trim(), gpu.memory_used() >> 10);
            println!("reloads: after {reloads}, {resident} resident and {video} kB on the GPU");
        }
    }
}

fn main() -> std::io::Result<()> {
    let gpu = Gpu::new(&GpuDesc::default()).map_err(std::io::Error::other)?;
    let filter = std::env::args().nth(1).filter(|word| !word.starts_with('-')).unwrap_or_default();
    let wanted = |case: &str| case.starts_with(&filter) || filter.starts_with(case);
    let mut suite = Suite::new("map");
    let runs: [(_, fn(&Gpu)); 4] =
        [("open", open), ("reloads", reloads), ("frames", frames), ("sharing", sharing)];
    runs.into_iter().filter(|(case, _)| wanted(case)).for_each(|(_, run)| run(&gpu));
    if wanted("edit") {
        edits(&mut suite, &gpu);
    }
    suite.finish()
}
