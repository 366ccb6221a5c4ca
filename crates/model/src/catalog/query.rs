//! Typed constants for parameters, so that a wrong key or a wrong type does not compile.
//!
//! Each row of the catalogue declares one, such as `GLOBAL_MEM_SIZE`. Its type says which kind of
//! object answers it, and what `device.get(GLOBAL_MEM_SIZE)` returns.

use std::marker::PhantomData;

use super::Param;

/// One of the [`params`](crate::params): a query to a platform or a device, with its [`Shape`](crate::Shape).
pub struct Query<Subject, Shape> {
    #[doc(hidden)]
    pub param: &'static Param,
    types: PhantomData<(Subject, Shape)>,
}

/// Marks a query of `clGetPlatformInfo`.
pub enum OfPlatform {}
/// Marks a query of `clGetDeviceInfo`.
pub enum OfDevice {}

impl<Subject, Shape> Query<Subject, Shape> {
    pub(super) const fn new(param: &'static Param) -> Self {
        Self { param, types: PhantomData }
    }
}

impl<Subject, Shape> Clone for Query<Subject, Shape> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Subject, Shape> Copy for Query<Subject, Shape> {}

impl Param {
    pub(super) const fn valid_if(self, flag: Query<OfDevice, shape::Bool>) -> Self {
        Self { valid_if: Some(flag.param), ..self }
    }
}

/// The ways to read a value. `report/lookup.rs` says which Rust type each one gives.
pub mod shape {
    use crate::catalog::{Element, Type};

    macro_rules! shapes {
        ($($(#[$doc:meta])* $name:ident fits $types:pat,)*) => {$(
            $(#[$doc])*
            pub enum $name {}

            impl $name {
                pub(crate) const fn fits(ty: Type) -> bool {
                    matches!(ty, $types)
                }
            }
        )*};
    }

    shapes! {
        Bool fits Type::One(Element::Bool),
        Number fits Type::One(Element::Unsigned(_)),
        Numbers fits Type::List(Element::Unsigned(_)),
        Version fits Type::One(Element::Version),
        /// A string, an identifier, or the name of an enum's value.
        Text fits Type::Text | Type::One(Element::Uuid | Element::Luid | Element::Enum(..)),
        /// Names that an object has or lacks, such as extensions or the bits of a bitfield.
        Set fits Type::Words(_)
            | Type::Strings
            | Type::Properties(_)
            | Type::One(Element::Flags(_))
            | Type::List(Element::Enum(..) | Element::SpirvCapability | Element::Struct(_)),
        /// Anything else, such as a struct or a handle, which is read as a general `Value`.
        Other fits Type::One(_) | Type::List(_),
    }
}

/// Declares a constant for each row, and `PARAMS`, the rows in order.
macro_rules! params {
    ($subject:ident; $(
        $name:ident: $shape:ident = param($code:expr, $key:expr, $c_name:expr, $ty:expr)
        $(.$method:ident($($argument:expr),*))*;
    )*) => {
        $(
            #[doc = concat!("`", $c_name, "`.")]
            $(#[doc = help!($method($($argument),*))])*
            pub const $name: Query<$subject, shape::$shape> = {
                const ROW: Param = param($code, $key, $c_name, $ty)$(.$method($($argument),*))*;
                assert!(shape::$shape::fits(ROW.ty), "the shape does not fit the row's C type");
                Query::new(&ROW)
            };
        )*
        pub(super) static PARAMS: &[&Param] = &[$($name.param),*];
    };
}

/// A row's explanation is its constant's documentation too.
macro_rules! help {
    (about($label:expr, $help:expr)) => {
        $help
    };
    ($($other:tt)*) => {
        ""
    };
}
pub(super) use {help, params};
