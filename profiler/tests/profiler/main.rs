//! The recorder is one to a process, so each test has names of its own, and holds a lock.

use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{panic, thread};

use jogak_profiler::{
    Link, Live, Profile, Scope, capture, counter, frame_mark, gpu_span, keep_timeline, scope,
};
use serde_json::Value;

fn alone() -> MutexGuard<'static, ()> {
    static LOCK: Mutex<()> = Mutex::new(());
    LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

fn calls(profile: &Profile, name: &str) -> u64 {
    profile.function(name).map_or(0, |function| function.calls)
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn trace(profile: &Profile) -> Vec<Value> {
    let trace: Value = serde_json::from_str(&written(|out| profile.write_trace(out))).unwrap();
    trace["traceEvents"].as_array().unwrap().clone()
}

#[test]
fn counts_are_exact_across_threads_while_another_captures() {
    fn fib(n: u32) -> u32 {
        scope!("fib");
        if n < 2 { n } else { fib(n - 1) + fib(n - 2) }
    }
    let _alone = alone();
    let threads: Vec<_> = (0..4).map(|_| thread::spawn(|| fib(20))).collect();
    let mut seen = 0;
    while !threads.iter().all(|thread| thread.is_finished()) {
        let now = calls(&capture(), "fib");
        assert!(now >= seen);
        seen = now;
    }
    let profile = capture();
    assert_eq!(calls(&profile, "fib"), 4 * 21_891);
    assert_eq!(profile.tree().iter().filter(|it| it.figures.site.name == "fib").count(), 1);
}

#[test]
fn a_panic_closes_its_scopes() {
    let _alone = alone();
    let fail = || {
        scope!("fails");
        panic::resume_unwind(Box::new(()))
    };
    assert!(panic::catch_unwind(fail).is_err());
    drop(Scope::named("after the panic"));
    let profile = capture();
    for name in ["fails", "after the panic"] {
        let branch = profile.tree().into_iter().find(|it| it.figures.site.name == name).unwrap();
        assert_eq!((branch.depth, branch.figures.calls), (1, 1));
    }
}

#[test]
fn an_open_scope_of_a_waiting_thread_counts_up_to_now() {
    let _alone = alone();
    let ((entered, inside), (finish, finished)) = (mpsc::channel(), mpsc::channel::<()>());
    let before = Instant::now();
    let thread = thread::spawn(move || {
        scope!("waits");
        entered.send(Instant::now()).unwrap();
        _ = finished.recv();
    });
    let inside = inside.recv().unwrap();
    thread::sleep(Duration::from_millis(30));
    let (least, profile, most) = (inside.elapsed(), capture(), before.elapsed());
    let total = Duration::from_nanos(profile.function("waits").unwrap().total_ns);
    assert!(least.mul_f64(0.99) <= total && total <= most.mul_f64(1.01), "{total:?}");
    drop(finish);
    thread.join().unwrap();
}

#[test]
fn a_scope_that_outlives_its_parent_is_cut_short_and_counted() {
    let _alone = alone();
    let before = capture();
    let (outer, inner) = (Scope::named("outer"), Scope::named("inner"));
    drop((outer, inner));
    drop(Scope::named("next"));
    let profile = capture().since(&before);
    assert_eq!(profile.dropped().misnested, 1);
    assert!(profile.table().to_string().contains("1 scopes outlived"));
    assert!(profile.tree().iter().any(|it| it.figures.site.name == "next" && it.depth == 1));
}

#[test]
fn live_figures_are_those_of_the_last_frame() {
    let _alone = alone();
    let mut live = Live::new(Duration::ZERO);
    live.update();
    for frame in 1..5 {
        (0..frame).for_each(|_| drop(Scope::named("enemy")));
        counter("enemies", frame as f64);
        counter("enemies", f64::NAN);
        gpu_span("shadows", Instant::now(), Duration::from_micros(frame));
        frame_mark();
        let latest = live.update();
        assert_eq!((latest.frames(), calls(latest, "enemy")), (1, frame));
        assert_eq!(latest.function("shadows").unwrap().total_ns, 1000 * frame);
        let (_, enemies) = latest.counters().find(|(name, _)| *name == "enemies").unwrap();
        assert_eq!((enemies.last, enemies.min, enemies.samples), (frame as f64, 1.0, frame));
    }
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let _alone = alone();
    let frames = || {
        for _ in 0..3000 {
            scope!("steady");
            drop(Scope::named("steady child"));
            counter("steady counter", 1.0);
            gpu_span("steady pass", Instant::now(), Duration::ZERO);
            frame_mark();
        }
    };
    frames();
    assert_eq!(allocation_counter::measure(frames).count_total, 0);
}

#[test]
fn a_full_timeline_keeps_the_longest_spans_and_counts_the_rest() {
    let _alone = alone();
    keep_timeline(100);
    {
        scope!("hitch");
        (0..5000).for_each(|_| drop(Scope::named("brief")));
    }
    for value in 0..5000 {
        drop(Scope::named("brief"));
        counter("rising", value.into());
    }
    let profile = capture();
    keep_timeline(0);
    let events = trace(&profile);
    let [spans, samples] =
        ["X", "C"].map(|kind| events.iter().filter(|it| it["ph"] == kind).count());
    assert!(spans <= 100 && (50..=100).contains(&samples));
    assert_eq!((spans + samples) as u64 + profile.dropped().untraced, 15_001);
    assert!(events.iter().any(|event| event["name"] == "hitch"));
    assert_eq!(calls(&profile, "brief"), 10_000);
}

#[test]
fn names_stay_text_in_every_output() {
    const NAME: &str = "<b>\"조각\" & \\ \t\u{1b}[2J";
    let _alone = alone();
    let before = capture();
    keep_timeline(100);
    gpu_span(NAME, Instant::now(), Duration::from_secs(1));
    let profile = capture().since(&before);
    keep_timeline(0);
    let summary: Value = serde_json::from_str(&written(|out| profile.write_summary(out))).unwrap();
    assert_eq!((&summary[0]["name"], &summary[0]["calls"]), (&NAME.into(), &1.into()));
    assert!(trace(&profile).iter().any(|event| event["name"] == NAME));
    let flame = written(|out| profile.write_flame_graph(out));
    assert!(flame.contains("&lt;b&gt;\"조각\" &amp;") && !flame.contains(['\t', '\u{1b}']));
    assert!(!profile.table().to_string().contains('\u{1b}'));
}

#[test]
fn text_reads_back_and_damage_is_an_error_or_harmless() {
    let _alone = alone();
    keep_timeline(100);
    drop((Scope::named("stored"), counter("stored counter", -0.5), frame_mark(), frame_mark()));
    let profile = capture();
    keep_timeline(0);
    let text = profile.to_text();
    let mut read: Profile = text.replace('\n', "\r\n").parse().unwrap();
    assert_eq!(read.to_text(), text);
    read.merge(&profile);
    assert_eq!(calls(&read, "stored"), 2);
    assert!(text[..text.rfind("end").unwrap()].parse::<Profile>().is_err());
    assert_eq!(text.repeat(2).parse::<Profile>().unwrap_err().line, text.lines().count() + 1);
    let edited = format!("\u{feff}{}", text.replace('\n', " \n\n"));
    assert_eq!(edited.parse::<Profile>().unwrap().to_text(), text);
    // What a process leaves that is killed at once.
    read.merge(&Profile::default());
    assert_eq!(read.overhead_ns(), profile.overhead_ns());

    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut fields: Vec<&str> = text.split('\t').collect();
        let at = random.usize(..fields.len());
        fields[at] =
            random.choice(["0", "1", "-9223372036854775808", "9223372036854775807"]).unwrap();
        if let Ok(damaged) = fields.join("\t").parse::<Profile>() {
            assert!(damaged.since(&profile).table().to_string().starts_with("Call tree"));
            assert!(written(|out| damaged.write_flame_graph(out)).ends_with("</svg>\n"));
            assert!(!trace(&damaged).is_empty());
        }
    }
}

#[test]
fn joining_the_link_in_use_changes_nothing() {
    assert_eq!(Link::chosen().join(), Ok(()));
}
