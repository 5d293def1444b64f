//! Functions that can be listed and called with dynamic values.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::{Converter, Error, Reflect, ReflectExt, Type, Value};

type Arguments = std::vec::IntoIter<Box<dyn Reflect>>;
type Returned = Result<Box<dyn Reflect>, Error>;
type Invoke = Arc<dyn Fn(Option<&mut dyn Reflect>, Arguments) -> Returned + Send + Sync>;

/// A reflected function or method. [`#[export]`](crate::export) makes and registers them.
///
/// ```
/// use jogak_reflect::{Function, Value};
///
/// let scale = Function::new("scale", |x: f32, by: u8| x * f32::from(by));
/// assert_eq!(scale.call(&[1.5.into(), 2.into()])?, Value::F32(3.0));
/// # Ok::<(), jogak_reflect::Error>(())
/// ```
#[derive(Clone)]
pub struct Function {
    name: String,
    module: &'static str,
    doc: &'static str,
    owner: Option<&'static Type>,
    is_method: bool,
    parameters: Vec<Parameter>,
    returns: &'static Type,
    invoke: Invoke,
}

/// A parameter of a [`Function`], other than `self`.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name, or its position if it has none.
    pub name: String,
    /// Its type; for a borrowed parameter, the owned one.
    pub ty: &'static Type,
}

/// A function or closure of up to twelve reflected arguments. It returns a reflected value, or a
/// `Result` of one.
pub trait Callable<Signature>: Send + Sync + 'static {
    #[doc(hidden)]
    fn signature() -> (Vec<&'static Type>, &'static Type);
    #[doc(hidden)]
    fn invoke(&self, arguments: Arguments) -> Returned;
}

/// Like [`Callable`], with `&mut Owner` in front.
pub trait Method<Owner, Signature>: Send + Sync + 'static {
    #[doc(hidden)]
    fn signature() -> (Vec<&'static Type>, &'static Type);
    #[doc(hidden)]
    fn invoke(&self, owner: &mut Owner, arguments: Arguments) -> Returned;
}

mod returns {
    use super::{Display, Error, Reflect, Returned};

    pub trait Returns {
        type Value: Reflect;
        fn boxed(self) -> Returned;
    }

    impl<T: Reflect> Returns for T {
        type Value = T;

        fn boxed(self) -> Returned {
            Ok(Box::new(self))
        }
    }

    impl<T: Reflect, E: Display> Returns for Result<T, E> {
        type Value = T;

        fn boxed(self) -> Returned {
            self.map_err(Error::refused)?.boxed()
        }
    }
}
use returns::Returns;

fn take<T: 'static>(arguments: &mut Arguments) -> T {
    *arguments.next().and_then(|it| it.downcast().ok()).expect("the arguments were checked")
}

macro_rules! callables {
    () => { callables!(@one); };
    ($first:ident $($rest:ident)*) => {
        callables!(@one $first $($rest)*);
        callables!($($rest)*);
    };
    (@one $($A:ident)*) => {
        impl<Func, R: Returns, $($A: Reflect),*> Callable<fn($($A),*) -> R> for Func
        where
            Func: Fn($($A),*) -> R + Send + Sync + 'static,
        {
            fn signature() -> (Vec<&'static Type>, &'static Type) {
                (vec![$($A::type_info()),*], R::Value::type_info())
            }

            fn invoke(&self, mut _arguments: Arguments) -> Returned {
                self($(take::<$A>(&mut _arguments)),*).boxed()
            }
        }

        impl<Func, Owner, R: Returns, $($A: Reflect),*> Method<Owner, fn($($A),*) -> R> for Func
        where
            Func: Fn(&mut Owner, $($A),*) -> R + Send + Sync + 'static,
        {
            fn signature() -> (Vec<&'static Type>, &'static Type) {
                (vec![$($A::type_info()),*], R::Value::type_info())
            }

            fn invoke(&self, owner: &mut Owner, mut _arguments: Arguments) -> Returned {
                self(owner, $(take::<$A>(&mut _arguments)),*).boxed()
            }
        }
    };
}

callables!(A B C D E F G H I J K L);

impl Function {
    /// Reflects a function or a closure.
    pub fn new<Signature, F: Callable<Signature>>(name: &str, function: F) -> Self {
        Self::from_parts(name, F::signature(), Arc::new(move |_, all| function.invoke(all)))
    }

    /// Reflects a method, which gets the name `Owner.name`.
    pub fn method<Owner: Reflect, Signature, F: Method<Owner, Signature>>(
        name: &str,
        method: F,
    ) -> Self {
        let invoke = move |owner: Option<&mut dyn Reflect>, arguments| {
            let found = owner.as_deref().map_or("nothing", |owner| owner.reflect_type().name());
            let wrong = || Error::mismatch(Owner::type_info(), found).inside("self");
            method.invoke(owner.and_then(|it| it.downcast_mut()).ok_or_else(wrong)?, arguments)
        };
        let function = Self::from_parts(name, F::signature(), Arc::new(invoke));
        Self { is_method: true, ..function.owned_by::<Owner>() }
    }

    fn from_parts(
        name: &str,
        signature: (Vec<&'static Type>, &'static Type),
        invoke: Invoke,
    ) -> Self {
        let (types, returns) = signature;
        let parameter = |(index, ty): (usize, _)| Parameter { name: index.to_string(), ty };
        let parameters = types.into_iter().enumerate().map(parameter).collect();
        let name = name.into();
        Self {
            name,
            module: "",
            doc: "",
            owner: None,
            is_method: false,
            parameters,
            returns,
            invoke,
        }
    }

    #[doc(hidden)]
    pub fn owned_by<Owner: Reflect>(self) -> Self {
        let owner = Owner::type_info();
        Self { name: format!("{owner}.{}", self.name), owner: Some(owner), ..self }
    }

    #[doc(hidden)]
    pub fn declared(mut self, module: &'static str, doc: &'static str, names: &[&str]) -> Self {
        self.parameters.iter_mut().zip(names).for_each(|(it, &name)| it.name = name.into());
        Self { module, doc, ..self }
    }

    /// Such as `spawn`, or `Player.heal`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// The type whose `impl` block holds it.
    pub fn owner(&self) -> Option<&'static Type> {
        self.owner
    }

    /// Whether it takes `self`.
    pub fn is_method(&self) -> bool {
        self.is_method
    }

    /// The parameters after `self`.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The type returned, or that of the `Ok` value.
    pub fn returns(&self) -> &'static Type {
        self.returns
    }

    /// Converts the arguments and calls a function that takes no `self`.
    pub fn call(&self, arguments: &[Value]) -> Result<Value, Error> {
        self.invoke(None, self.convert(arguments)?)?.as_ref().to_value()
    }

    /// Converts the arguments and calls a method.
    pub fn call_on(&self, owner: &mut dyn Reflect, arguments: &[Value]) -> Result<Value, Error> {
        self.invoke(Some(owner), self.convert(arguments)?)?.as_ref().to_value()
    }

    /// Calls it with arguments that have the parameters' own types.
    pub fn invoke(
        &self,
        owner: Option<&mut dyn Reflect>,
        arguments: Vec<Box<dyn Reflect>>,
    ) -> Result<Box<dyn Reflect>, Error> {
        self.check_count(arguments.len())?;
        for (Parameter { name, ty }, argument) in self.parameters.iter().zip(&arguments) {
            let found = (**argument).reflect_type();
            if found != *ty {
                return Err(Error::mismatch(ty, found).inside(&**name));
            }
        }
        (self.invoke)(owner, arguments.into_iter())
    }

    pub(crate) fn key(&self) -> (&str, &str) {
        (&self.name, self.module)
    }

    fn check_count(&self, found: usize) -> Result<(), Error> {
        match self.parameters.len() {
            expected if expected == found => Ok(()),
            expected => {
                Err(Error::mismatch(format_args!("{expected} arguments for `{self}`"), found))
            }
        }
    }

    fn convert(&self, arguments: &[Value]) -> Result<Vec<Box<dyn Reflect>>, Error> {
        self.check_count(arguments.len())?;
        let mut converter = Converter { check_ranges: true, ..Converter::default() };
        let convert = |(Parameter { name, ty }, value): (&Parameter, _)| {
            converter.convert(ty, value).map_err(|error| error.inside(&**name))
        };
        self.parameters.iter().zip(arguments).map(convert).collect()
    }
}

impl Display for Function {
    /// Writes the signature.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parameters: Vec<_> =
            self.parameters.iter().map(|it| format!("{}: {}", it.name, it.ty)).collect();
        write!(f, "{}({}) -> {}", self.name, parameters.join(", "), self.returns)
    }
}
