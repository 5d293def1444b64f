//! A cooked file that opens must play.
#![no_main]

use jogak_anim::{Cooked, Playhead};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(Cooked { skeleton, clips }) = Cooked::from_bytes(bytes.to_vec()) else { return };
    let mut pose = skeleton.rest_pose().clone();
    for clip in clips {
        for fraction in [0.0, 0.4, 1.0] {
            clip.sample(fraction * clip.duration(), &mut pose).unwrap();
        }
        if let Ok(span) = Playhead::default().advance(clip.duration() * 2.5, clip.duration()) {
            std::hint::black_box((clip.root_motion(span), clip.events_in(span).count()));
        }
    }
});
