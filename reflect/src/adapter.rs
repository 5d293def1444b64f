//! Types that are shown and stored as another.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::info::{TypeBuilder, intern};
use crate::{AdapterShape, Error, Reflect, Shape, Type, Value};

/// Stands a reflected type in for a `T` that is not. Name it in `#[reflect(with = ..)]`.
///
/// ```
/// use jogak_reflect::{Adapter, prelude::*};
/// use std::net::Ipv4Addr;
///
/// struct AsText;
/// impl Adapter<Ipv4Addr> for AsText {
///     type Stored = String;
///     fn store(address: &Ipv4Addr) -> Result<String, String> {
///         Ok(address.to_string())
///     }
///     fn load(text: String) -> Result<Ipv4Addr, String> {
///         text.parse().map_err(|_| format!("`{text}` is not an address"))
///     }
/// }
///
/// #[derive(Reflect)]
/// struct Server {
///     #[reflect(with = AsText)]
///     address: Ipv4Addr,
/// }
///
/// let mut server = Server { address: Ipv4Addr::UNSPECIFIED };
/// server.set_path("address", "127.0.0.1")?;
/// assert!(server.address.is_loopback());
/// # Ok::<(), jogak_reflect::Error>(())
/// ```
pub trait Adapter<T>: 'static {
    /// What editors show and files hold.
    type Stored: Reflect;

    /// The stand-in for a value, or why there is none.
    fn store(value: &T) -> Result<Self::Stored, String>;

    /// The value again, or why the stand-in is not valid.
    fn load(stored: Self::Stored) -> Result<T, String>;
}

/// The adapter behind `#[reflect(serde)]`.
pub struct ViaSerde;

impl<T: Serialize + DeserializeOwned> Adapter<T> for ViaSerde {
    type Stored = Value;

    fn store(value: &T) -> Result<Value, String> {
        Value::from_serde(value).map_err(|error| error.to_string())
    }

    fn load(stored: Value) -> Result<T, String> {
        T::deserialize(&stored).map_err(|error| error.to_string())
    }
}

fn shape<T, A: Adapter<T>>() -> Shape {
    // SAFETY: the functions are called as `AdapterShape` documents.
    Shape::Adapter(unsafe {
        AdapterShape {
            stored: A::Stored::type_info,
            store: |at| Ok(Box::new(A::store(&*at.cast()).map_err(Error::refused)?)),
            load: |stored, at| {
                let value = A::load(stored.cast::<A::Stored>().read());
                value.map(|value| at.cast::<T>().write(value)).map_err(Error::refused)
            },
        }
    })
}

/// Describes a type that goes through an adapter as a whole.
pub fn adapter_type<T: Reflect, A: Adapter<T>>(name: &str) -> TypeBuilder<T> {
    // SAFETY: the shape is `T`'s.
    unsafe { TypeBuilder::new(name, shape::<T, A>()) }
}

/// How a field of type `T` is seen, since `T` itself cannot be given the trait.
#[repr(transparent)]
pub struct Adapted<T, A>(T, PhantomData<fn() -> A>);

// SAFETY: the wrapper is transparent, so `T`'s shape is its own.
unsafe impl<T: Send + Sync + 'static, A: Adapter<T>> Reflect for Adapted<T, A> {
    fn type_info() -> &'static Type {
        // SAFETY: as above.
        intern::<Self>(|| unsafe {
            TypeBuilder::<Self>::new(&short_name::<T>(), shape::<T, A>()).holding::<T>().finish()
        })
    }
}

/// Rust's name for a type, without modules.
pub fn short_name<T: ?Sized>() -> String {
    let paths = std::any::type_name::<T>().split_inclusive(['<', '(', '[', ' ']);
    paths.filter_map(|path| path.rsplit("::").next()).collect()
}
