//! The editor's files on a GPU: in its own preview, and in a running level.

use std::time::{Duration, Instant};

use jogak_engine::{ActorData, Assets, Changes, Particles, World};
use jogak_render_vk::{Gpu, GpuDesc, Renderer, Texture};
use jogak_shell::{Presenter, Stage};

#[test]
fn every_preset_plays_with_validation_silent() {
    let folder = tempfile::tempdir().unwrap();
    for preset in ["fire", "smoke", "sparks", "rain", "dust"] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_particle-editor"));
        command.current_dir(&folder).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command.args(["--headless", "--validate", "--size", "64x64", "--report", "report.json"]);
        let output = command.args(["--effect", preset]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let report: serde_json::Value =
            jogak_text::from_file(folder.path().join("report.json")).unwrap();
        assert!(
            report["state"]["problem"].is_null()
                && report["counters"]["particles"].as_u64() > Some(100),
            "{report}"
        );
    }
}

#[test]
fn a_level_follows_each_good_save() {
    let (folder, gpu) = (tempfile::tempdir().unwrap(), Gpu::new(&GpuDesc::default()).unwrap());
    let (mut renderer, picture) =
        (Renderer::new(&gpu).unwrap(), Texture::target(&gpu, [8, 8].into()).unwrap());
    (renderer.settings.ao, renderer.settings.ssr) = (None, None);
    let (mut world, mut presenter) =
        (World::new(Assets::folder(&folder).unwrap()), Presenter::new(&gpu));
    let (mut stage, mut changes) = (Stage::default(), Changes::default());
    world
        .spawn(
            ActorData::new("Puff")
                .with(Particles { path: "e.json5".into(), effect: "puff".into() }),
            None,
        )
        .unwrap();

    // Returns the particles' slots, and the problem if there is one.
    let mut save = |emitter: &str| {
        let text = format!(
            "{{effects: [{{name: 'other', emitters: []}}, {{name: 'puff', emitters: [{emitter}]}}]}}"
        );
        std::fs::write(folder.path().join("e.json5"), text).unwrap();
        let start = Instant::now();
        loop {
            world.take_changes(&mut changes);
            presenter.update(&world, &changes, &mut stage).unwrap();
            if !changes.assets.is_empty() || !changes.actors.is_empty() {
                break;
            }
            assert!(start.elapsed() < Duration::from_secs(30), "nothing reloaded");
            std::thread::sleep(Duration::from_millis(10));
        }
        stage.scene.advance(0.1).unwrap();
        let mut frame = gpu.frame().unwrap();
        let counters =
            renderer.draw(&mut frame, &mut stage.scene, &stage.camera, &picture).unwrap();
        frame.submit().unwrap();
        (counters.particles, presenter.problems().next().map(str::to_owned))
    };
    let (few, many) = (save("{rate: 100}"), save("{rate: 5000}"));
    assert!((100..200).contains(&few.0) && many.0 >= 5000 && many.1.is_none(), "{few:?} {many:?}");
    let (kept, problem) = save("{rat: 1}");
    assert!(kept == many.0 && problem.unwrap().contains("did you mean `rate`"));
}
