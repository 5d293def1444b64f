//! Numbers that are dragged or typed. Looking at one never changes it, even one outside its range.

use std::cell::Cell;
use std::ops::RangeInclusive;

use egui::{DragValue, Slider, SliderClamping, Ui};
use jogak_reflect::{Scalar, Value};

use crate::place::Place;
use crate::rows::Rows;

/// Up to here, an `f64` has every integer.
const EXACT: f64 = (1u64 << 53) as f64;

/// How a dragged field looks and moves.
#[derive(Default)]
pub(crate) struct Style<'a> {
    pub(crate) width: f32,
    pub(crate) suffix: &'a str,
    /// For each point dragged. By default it suits the range, or else the value.
    pub(crate) speed: Option<f64>,
}

impl Rows<'_, '_> {
    /// A number with the rest of the row to itself: with a slider, if its range has two ends.
    pub(crate) fn number(&mut self, ui: &mut Ui, value: &Value, place: &Place) {
        let (scalar, width) = (self.scalar(place), ui.available_width());
        let Some(mut slid) = value.as_f64() else { return };
        if is_integer(value) && slid.abs() >= EXACT {
            let text = exact_text(value).unwrap_or_default();
            return self.parsed(ui, &text, place, |text| exact_integer(text, scalar, place));
        }
        let mut style = Style { width: width.min(96.0), ..Style::default() };
        if place.range.is_some_and(|it| (it.max - it.min).is_finite()) && width > 120.0 {
            style.width = 56.0;
            ui.spacing_mut().slider_width = width - style.width - ui.spacing().item_spacing.x;
            let mut slider = Slider::new(&mut slid, limits(value, scalar, place));
            slider = slider.clamping(SliderClamping::Edits).show_value(false).trailing_fill(true);
            let response = ui.add(if is_integer(value) { slider.integer() } else { slider });
            place.name("slide", &response);
            changed(value, slid).into_iter().for_each(|new| self.edits.stream(place, new));
        }
        drag(ui, value, scalar, place, &style)
            .into_iter()
            .for_each(|it| self.edits.stream(place, it));
    }
}

/// A field to drag or type in. Returns the new value, of the same kind as `value`.
pub(crate) fn drag(
    ui: &mut Ui,
    value: &Value,
    scalar: Option<Scalar>,
    place: &Place,
    style: &Style,
) -> Option<Value> {
    let old = value.as_f64()?;
    let limits = limits(value, scalar, place);
    let span = place.range.map(|it| it.max - it.min).filter(|it| it.is_finite() && *it > 0.0);
    let least = if is_integer(value) { 0.2 } else { 0.01 };
    let speed = style.speed.or(span.map(|span| span / 300.0));
    let speed =
        speed.unwrap_or(if old.is_finite() { (old.abs() / 200.0).max(least) } else { least });

    let text = exact_text(value).unwrap_or_else(|| rounded_text(old));
    let (mut new, exact) = (old, Cell::new(None));
    let parse = |typed: &str| {
        // Entering and leaving a field must not round its value to the digits shown.
        let typed = Some(typed.trim()).filter(|typed| *typed != text)?.replace('−', "-");
        exact.set(exact_integer(&typed, scalar, place).filter(|_| is_integer(value)));
        typed.parse().ok().filter(|number: &f64| number.is_finite())
    };
    let field = DragValue::new(&mut new).speed(speed).range(limits).clamp_existing_to_range(false);
    let field = field.suffix(style.suffix).update_while_editing(false).custom_parser(parse);
    ui.spacing_mut().interact_size.x = style.width;
    let response = ui.add(field.custom_formatter(|_, _| text.clone()));
    place.name("", &response);
    match exact.take() {
        Some(exact) => Some(exact).filter(|exact| exact != value),
        None => changed(value, new),
    }
}

fn is_integer(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::HugeInt(_))
}

/// `number` as the same kind of value as `old`, if it is another.
pub(crate) fn changed(old: &Value, number: f64) -> Option<Value> {
    let new = match old {
        Value::F32(_) => Value::F32(number as f32),
        Value::F64(_) => Value::F64(number),
        _ => Value::Int(number.round() as i128),
    };
    (number.is_finite() && old.as_f64() != Some(number) && new != *old).then_some(new)
}

/// The least and the greatest value of an integer type.
fn bounds(scalar: Option<Scalar>) -> (i128, u128) {
    macro_rules! of {
        ($($variant:ident $type:ty),*) => {
            match scalar {
                $(Some(Scalar::$variant) => (<$type>::MIN as i128, <$type>::MAX as u128),)*
                _ => (i128::MIN, u128::MAX),
            }
        };
    }
    of!(U8 u8, U16 u16, U32 u32, U64 u64, U128 u128, I8 i8, I16 i16, I32 i32, I64 i64, I128 i128)
}

/// What both the type and the field's range allow.
pub(crate) fn limits(value: &Value, scalar: Option<Scalar>, place: &Place) -> RangeInclusive<f64> {
    let (min, max) = place.range.map_or((f64::MIN, f64::MAX), |range| (range.min, range.max));
    let (least, greatest) = bounds(scalar);
    match value {
        Value::F32(_) => min.max(f32::MIN.into())..=max.min(f32::MAX.into()),
        Value::F64(_) => min.max(f64::MIN)..=max.min(f64::MAX),
        _ => min.ceil().max(least as f64).max(-EXACT)..=max.floor().min(greatest as f64).min(EXACT),
    }
}

/// A typed integer with all its digits, if the type and the range allow it.
fn exact_integer(text: &str, scalar: Option<Scalar>, place: &Place) -> Option<Value> {
    let (text, (least, greatest)) = (text.trim(), bounds(scalar));
    let value: Value = match text.parse::<u128>() {
        Ok(number) => (number <= greatest).then(|| number.into())?,
        Err(_) => text.parse::<i128>().ok().filter(|&number| number >= least)?.into(),
    };
    let number = value.as_f64()?;
    place.range.is_none_or(|range| (range.min..=range.max).contains(&number)).then_some(value)
}

fn exact_text(value: &Value) -> Option<String> {
    match value {
        Value::Int(number) => Some(number.to_string()),
        Value::HugeInt(number) => Some(number.to_string()),
        _ => None,
    }
}

/// About five digits, to fit three fields in a row.
fn rounded_text(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size @ 1e-3..1e7 => {
            let decimals = (4.0 - size.log10().floor()).clamp(1.0, 3.0) as usize;
            format!("{number:.decimals$}").trim_end_matches('0').trim_end_matches('.').into()
        }
        _ => format!("{number:.1e}"),
    }
}
