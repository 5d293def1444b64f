//! The leaves of every value, and the rules by which one becomes another.

use std::fmt;

use crate::{AssetPath, Error, Guid, ObjectId, Value};

macro_rules! scalars {
    ($($variant:ident $type:ty = $from_value:expr,)*) => {
        /// A type with no parts. `usize` and `isize` appear as the integers of their width.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Scalar {
            $(#[doc = concat!("[`", stringify!($type), "`]")] $variant,)*
        }

        impl Scalar {
            /// The name of the Rust type.
            #[inline]
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($type),)*
                }
            }

            /// # Safety
            ///
            /// `at` is a value of this type.
            pub(crate) unsafe fn read(self, at: *const u8) -> Value {
                match self {
                    // SAFETY: the caller's promise.
                    $(Self::$variant => <$type>::clone(unsafe { &*at.cast() }).into(),)*
                }
            }

            /// Whether two values are equal, floats by their bits.
            ///
            /// # Safety
            ///
            /// Both are values of this type.
            #[inline]
            pub(crate) unsafe fn same(self, a: *const u8, b: *const u8) -> bool {
                let bits = match self {
                    Self::F32 => Self::U32,
                    Self::F64 => Self::U64,
                    other => other,
                };
                match bits {
                    // SAFETY: the caller's promise. A float is laid out as the integer of its width.
                    $(Self::$variant => unsafe { *a.cast::<$type>() == *b.cast::<$type>() },)*
                }
            }

            /// Converts a value to this type. With `exact`, a float is never rounded.
            ///
            /// # Safety
            ///
            /// `at` has room for a value of this type.
            #[doc(hidden)]
            #[inline]
            pub unsafe fn write(self, value: &Value, exact: bool, at: *mut u8) -> Result<(), Error> {
                let written = match self {
                    $(Self::$variant => {
                        let from_value: fn(&Value, bool) -> Result<Option<$type>, Error> = $from_value;
                        // SAFETY: the caller's promise.
                        from_value(value, exact)?.map(|it| unsafe { at.cast::<$type>().write(it) })
                    })*
                };
                written.ok_or_else(|| Error::mismatch(self, value.describe()))
            }
        }
    };
}

scalars! {
    Bool bool = |value, _| Ok(value.as_bool()),
    U8 u8 = integer,
    U16 u16 = integer,
    U32 u32 = integer,
    U64 u64 = integer,
    U128 u128 = integer,
    I8 i8 = integer,
    I16 i16 = integer,
    I32 i32 = integer,
    I64 i64 = integer,
    I128 i128 = integer,
    F32 f32 = |value, exact| Ok(single(value, exact)),
    F64 f64 = |value, exact| Ok(double(value, exact)),
    Char char = |value, _| Ok(value.as_str().and_then(|text| text.parse().ok())),
    String String = |value, _| Ok(match value {
        Value::Guid(guid) => Some(guid.to_string()),
        other => other.as_str().map(String::from),
    }),
    Guid Guid = |value, _| match value {
        Value::Guid(guid) => Ok(Some(*guid)),
        other => other.as_str().map(str::parse).transpose(),
    },
    AssetPath AssetPath = |value, _| Ok(match value {
        Value::AssetPath(path) => Some(path.clone()),
        other => other.as_str().map(AssetPath::from),
    }),
    ObjectId ObjectId = |value, _| match value {
        Value::ObjectId(id) => Ok(Some(*id)),
        other => other.as_str().map(str::parse).transpose(),
    },
}

impl Scalar {
    /// Whether this is an integer type.
    pub fn is_integer(self) -> bool {
        use Scalar::*;
        matches!(self, U8 | U16 | U32 | U64 | U128 | I8 | I16 | I32 | I64 | I128)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The integer that a float equals. The bound keeps the cast from saturating.
fn whole(float: f64) -> Option<i128> {
    (float.fract() == 0.0 && float.abs() < i128::MAX as f64).then_some(float as i128)
}

fn integer<T: TryFrom<i128> + TryFrom<u128>>(value: &Value, _: bool) -> Result<Option<T>, Error> {
    Ok(match *value {
        Value::Int(number) => number.try_into().ok(),
        Value::HugeInt(number) => number.try_into().ok(),
        _ => value.as_f64().and_then(whole).and_then(|number| number.try_into().ok()),
    })
}

fn double(value: &Value, exact: bool) -> Option<f64> {
    match value {
        Value::Int(number) => value.as_f64().filter(|&x| !exact || whole(x) == Some(*number)),
        Value::HugeInt(_) | Value::String(_) if exact => None,
        Value::String(text) => not_finite(text),
        _ => value.as_f64(),
    }
}

/// Strict JSON has these floats only as strings.
pub(crate) fn not_finite(text: &str) -> Option<f64> {
    matches!(text, "NaN" | "Infinity" | "-Infinity").then(|| text.parse().ok()).flatten()
}

fn single(value: &Value, exact: bool) -> Option<f32> {
    if let Value::F32(same) = value {
        return Some(*same);
    }
    let wide = double(value, exact)?;
    let narrow = wide as f32;
    // 0.1 is not the same number in both widths, but it is what was meant in both.
    let reads_the_same =
        || matches!(value, Value::F64(_)) && narrow.to_string().parse() == Ok(wide);
    let is_close = || !exact || f64::from(narrow) == wide || reads_the_same();
    (!wide.is_finite() || narrow.is_finite() && is_close()).then_some(narrow)
}
