//! Shares the atlas among the lights that want shadows.
//!
//! Every light first gets the smallest tiles, the most important first, until half the atlas is
//! gone. Then the tiles are doubled in rounds, in the same order. So a crowded atlas costs resolution before it costs
//! a shadow, and costs the least important lights first.

/// How much more important a light must be to take what another holds. Without this margin, two
/// lights of like importance would trade places on every frame.
const INCUMBENCY: f32 = 1.3;

pub(super) struct Claim {
    pub(super) light: u32,
    pub(super) maps: u32,
    pub(super) importance: f32,
    /// The side that would give one texel for each pixel.
    pub(super) ideal: f32,
    /// The side that it has now, and the side that it is granted; 0 for none.
    pub(super) held: u32,
    pub(super) granted: u32,
}

impl Claim {
    fn wants(&self, side: u32) -> bool {
        self.ideal >= side as f32 * if self.held >= side { 0.55 } else { 0.8 }
    }
}

/// `height` is that of an atlas twice as wide.
pub(super) fn share(claims: &mut [Claim], height: u32) {
    let smallest = height / 64;
    let half = u64::from(height).pow(2);
    let mut left = half;
    for side in (0..6).map(|doublings| smallest << doublings) {
        let rank =
            |claim: &Claim| claim.importance * if claim.held >= side { INCUMBENCY } else { 1.0 };
        claims.sort_unstable_by(|a, b| rank(b).total_cmp(&rank(a)).then(a.light.cmp(&b.light)));
        let next =
            |claim: &&mut Claim| side == smallest || claim.granted == side / 2 && claim.wants(side);
        for claim in claims.iter_mut().filter(next) {
            let cost = u64::from(claim.maps * (side * side - claim.granted * claim.granted));
            let Some(rest) = left.checked_sub(cost) else { break };
            (left, claim.granted) = (rest, side);
        }
        left += if side == smallest { half } else { 0 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowded_atlas_favours_the_important_and_ignores_jitter() {
        for count in [20, 300, 3000] {
            let mut random = fastrand::Rng::with_seed(2);
            let mut granted = vec![0; count];
            for frame in 0..20 {
                let claim = |light: usize| {
                    let importance =
                        (1.0 + 0.1 * random.f32() * f32::from(frame > 0)) / (1 + light) as f32;
                    Claim {
                        light: light as u32,
                        maps: 6,
                        importance,
                        ideal: 1024.0,
                        held: granted[light],
                        granted: 0,
                    }
                };
                let mut claims: Vec<Claim> = (0..count).map(claim).collect();
                share(&mut claims, 4096);
                assert!(frame == 0 || claims.iter().all(|claim| claim.granted == claim.held));
                claims.iter().for_each(|claim| granted[claim.light as usize] = claim.granted);
            }
            assert!(granted.is_sorted_by(|a, b| a >= b));
            let used: u32 = granted.iter().map(|side| 6 * side * side).sum();
            assert!((7 * 4096 * 1024..=2 * 4096 * 4096).contains(&used));
            assert_eq!(granted.iter().filter(|&&side| side > 0).count(), count.min(4096 / 6));
        }
    }
}
