use std::sync::Arc;

use jogak_anim::glam::{Quat, Vec3};
use jogak_anim::*;

use crate::support::*;

fn original() -> Cooked {
    let skeleton = chain(2);
    let channels = vec![
        Channel::translation(0, &[0.0, 0.5, 1.0], &[Vec3::ZERO, Vec3::ONE, Vec3::Z * 2.0]),
        Channel::rotation(1, &[0.0, 1.0], &[Quat::IDENTITY, Quat::from_rotation_x(1.0)]),
    ];
    let root_motion = Some(RootMotionDesc::default());
    let desc = ClipDesc { name: "Hop".into(), channels, root_motion, ..ClipDesc::default() };
    let clip = Clip::new(&skeleton, &desc).unwrap().with_events(events(&[("land", 0.9)])).unwrap();
    Cooked { skeleton, clips: vec![clip] }
}

fn play(Cooked { skeleton, clips }: &Cooked) -> Vec<(Pose, RootMotion, Vec<Event>)> {
    let span = Playhead::default().advance(1.25, 1.0).unwrap();
    let play = |clip: &Clip| {
        (
            sampled(skeleton, clip, 0.7),
            clip.root_motion(span),
            clip.events_in(span).cloned().collect(),
        )
    };
    clips.iter().map(play).collect()
}

/// Some bytes, seen from an offset.
struct Tail(Arc<[u8]>, usize);

impl AsRef<[u8]> for Tail {
    fn as_ref(&self) -> &[u8] {
        &self.0[self.1..]
    }
}

#[test]
fn cooked_clips_play_the_same_from_the_callers_bytes() {
    let bytes = original().to_bytes().unwrap();
    for (offset, in_place) in [(0, true), (3, false)] {
        let shared: Arc<[u8]> = [&vec![0; offset], &bytes[..]].concat().into();
        let cooked = Cooked::from_bytes(Tail(shared.clone(), offset)).unwrap();
        assert_eq!(play(&cooked), play(&original()));
        assert_eq!(Arc::strong_count(&shared) == 2, in_place);
        assert_eq!(cooked.to_bytes().unwrap(), bytes);
    }
}

#[test]
fn a_file_of_version_1_still_opens() {
    let cooked = Cooked::from_bytes(include_bytes!("../data/hop-v1.cooked")).unwrap();
    let ((pose, motion, events), expected) = (&play(&cooked)[0], &play(&original())[0]);
    assert_close(pose, &expected.0, 1.0, "version 1");
    assert_eq!((motion, events), (&expected.1, &expected.2));
    cooked.clips[0].sample(0.0, &mut chain(2).rest_pose().clone()).unwrap();
}

#[test]
fn damage_is_an_error_or_harmless() {
    let bytes = original().to_bytes().unwrap();
    for length in 0..bytes.len() {
        assert!(Cooked::from_bytes(bytes[..length].to_vec()).is_err(), "cut to {length}");
    }
    for (at, flip) in (0..bytes.len()).flat_map(|at| [(at, 0x01), (at, 0xff)]) {
        let mut damaged = bytes.clone();
        damaged[at] ^= flip;
        if let Ok(cooked) = Cooked::from_bytes(damaged) {
            assert!(play(&cooked).len() <= 1);
        }
    }
    assert_refused(Cooked { skeleton: chain(3), ..original() }.to_bytes(), "another skeleton");
}
