//! A picture without some of its primaries.

use glam::{Vec3, Vec4};

use crate::error::ensure;
use crate::shaders::{color_removal, screen};
use crate::{Binding, Frame, Load, Pipeline, RasterState, Result, Targets, Texture};

/// Takes any mix of red, green and blue out of a picture, by moving hues away from them.
///
/// Each primary has the weight `max(0, 1 − hue distance / 120°) × (1 − its removal)`. The hue moves
/// to their weighted mean, and the pixel goes from its luminance's grey toward that colour by the
/// weights' sum. So without red, pure red is grey, yellow keeps a green, and blue is untouched.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ColorRemoval {
    /// How much of red, green and blue is removed, each from 0 to 1.
    pub removed: Vec3,
}

impl ColorRemoval {
    /// One pass over a scene's linear picture.
    #[cfg(feature = "scene")]
    pub fn effect(&self) -> Result<crate::PostEffect> {
        let pass = crate::PostPass::new(&color_removal::REMOVE, &[self.parameter()]);
        crate::PostEffect::new("colour removal", [pass])
    }

    /// Draws `source` into `target`, another texture of the same size: a canvas's picture, say.
    /// Values are taken as they are sampled, whether linear or encoded, and alpha is kept.
    pub fn record(&self, frame: &mut Frame, source: &Texture, target: &Texture) -> Result<()> {
        ensure!(
            source != target && source.size() == target.size(),
            "colour removal needs two different textures of one size"
        );
        // The shader has a post pass's interface, and reads two of its bindings.
        let mut bindings = [Binding::None; 19];
        bindings[14] = Binding::Sampled(source);
        bindings[18] = frame.uniform(&[self.parameter(); 16])?;
        let targets = Targets { colors: &[(target, Load::Discard)], depth: None };
        let mut pass = frame.raster_pass("colour removal", &targets, bindings)?;
        let fragment = Some(&color_removal::REMOVE);
        let pipeline = Pipeline::new(&screen::TRIANGLE, fragment, RasterState::default());
        pass.bind(&pipeline, &bindings, &())?;
        pass.draw(0..3, 0..1)
    }

    fn parameter(&self) -> Vec4 {
        self.removed.extend(0.0).saturate()
    }
}
