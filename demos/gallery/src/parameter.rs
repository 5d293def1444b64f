//! Values that can be changed while a scene runs.

use glam::{Vec2, Vec3, Vec4};
use jogak_shell::anyhow::Result;
use serde::Deserialize;

use crate::description::Mistake;

/// A control on the screen, and a variable of the same name in every shader.
#[derive(Clone, Deserialize)]
pub struct Parameter {
    /// Its name in shaders and in the scene file.
    pub name: String,
    /// What it is at first.
    pub value: Value,
    /// A slider's ends; 0 to 1 if absent.
    pub range: Option<[f32; 2]>,
    /// The slider's step.
    pub step: Option<f32>,
    /// The point from which this one is measured, which makes it a tangent.
    pub from: Option<String>,
}

impl Parameter {
    /// Whether it holds no NaN and no infinity.
    pub fn is_finite(&self) -> bool {
        let mut bounds = self.range.into_iter().flatten().chain(self.step);
        self.value.packed().is_finite() && bounds.all(f32::is_finite)
    }
}

/// A parameter's value, whose shape chooses its control.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, serde::Serialize)]
#[serde(untagged, expecting = "true, false, a number, a point [x, y] or a colour [r, g, b]")]
pub enum Value {
    /// A checkbox.
    Switch(bool),
    /// A slider.
    Number(f32),
    /// A handle to drag. The picture's middle is 0, its top is 1, and units are square.
    Point(Vec2),
    /// Linear RGB.
    Color(Vec3),
}

impl Value {
    pub(crate) fn glsl_type(self) -> &'static str {
        match self {
            Self::Switch(_) => "bool",
            Self::Number(_) => "float",
            Self::Point(_) => "vec2",
            Self::Color(_) => "vec3",
        }
    }

    /// As a shader reads it.
    pub(crate) fn packed(self) -> Vec4 {
        match self {
            Self::Switch(on) => Vec4::X * f32::from(on),
            Self::Number(number) => Vec4::X * number,
            Self::Point(point) => point.extend(0.0).extend(0.0),
            Self::Color(color) => color.extend(0.0),
        }
    }
}

/// Wherever a scene file takes one of these, a parameter's name makes it live.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a number, or a parameter's name")]
pub(crate) enum Number {
    Fixed(f32),
    Named(String),
}

impl Default for Number {
    fn default() -> Self {
        Self::Fixed(0.0)
    }
}

/// Looks numbers up, and notes which parameters it was asked for.
pub(crate) struct Lookup<'a> {
    parameters: &'a [Parameter],
    used: Vec<(usize, Value)>,
}

impl<'a> Lookup<'a> {
    pub(crate) fn new(parameters: &'a [Parameter]) -> Self {
        Self { parameters, used: Vec::new() }
    }

    pub(crate) fn get(&mut self, number: &Number) -> Result<f32> {
        let name = match number {
            Number::Fixed(value) => return Ok(*value),
            Number::Named(name) => name,
        };
        let names = || self.parameters.iter().map(|parameter| parameter.name.as_str());
        let index = names().position(|known| known == name);
        let index = index.ok_or_else(|| Mistake::unknown("parameter", name, names()))?;
        let value = self.parameters[index].value;
        self.used.push((index, value));
        Ok(value.packed().x)
    }

    pub(crate) fn or(&mut self, number: &Option<Number>, default: f32) -> Result<f32> {
        number.as_ref().map_or(Ok(default), |number| self.get(number))
    }

    /// A whole number, held between 1 and `most`.
    pub(crate) fn count(
        &mut self,
        number: &Option<Number>,
        default: u32,
        most: u32,
    ) -> Result<u32> {
        Ok((self.or(number, default as f32)?.round() as u32).clamp(1, most))
    }

    pub(crate) fn all<const N: usize>(&mut self, numbers: &[Number; N]) -> Result<[f32; N]> {
        let mut values = [0.0; N];
        for (value, number) in values.iter_mut().zip(numbers) {
            *value = self.get(number)?;
        }
        Ok(values)
    }
}

/// Something that was made from parameters, and is made again when one of those changes.
pub(crate) struct Derived<T> {
    pub(crate) value: T,
    used: Vec<(usize, Value)>,
}

impl<T> Derived<T> {
    pub(crate) fn new(
        parameters: &[Parameter],
        make: impl FnOnce(&mut Lookup) -> Result<T>,
    ) -> Result<Self> {
        let mut lookup = Lookup::new(parameters);
        Ok(Self { value: make(&mut lookup)?, used: lookup.used })
    }

    pub(crate) fn is_current(&self, parameters: &[Parameter]) -> bool {
        self.used.iter().all(|&(index, value)| parameters[index].value == value)
    }
}
