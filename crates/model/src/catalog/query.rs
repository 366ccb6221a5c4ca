//! Typed constants for parameters, and the macro that declares them.
//!
//! Each row of the catalogue declares a [`Query`] constant, such as `GLOBAL_MEM_SIZE`. The
//! constant's type says whether a platform or a device answers it, and what
//! `device.get(GLOBAL_MEM_SIZE)` returns. So a misspelt name or a wrong type does not compile.

use std::marker::PhantomData;

use super::{Param, shape};

/// A typed constant for one parameter. The `params` module has all of them.
///
/// `Subject` says whether a platform or a device answers the query. The [`Shape`](super::Shape)
/// determines the Rust type of the answer.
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

// Deriving `Clone` and `Copy` would require them of the marker types too.
impl<Subject, Shape> Clone for Query<Subject, Shape> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Subject, Shape> Copy for Query<Subject, Shape> {}

impl Param {
    /// Marks a parameter whose answer means something only if the device's answer to `flag` is
    /// true.
    pub(super) const fn valid_if(self, flag: Query<OfDevice, shape::Bool>) -> Self {
        Self { valid_if: Some(flag.param), ..self }
    }
}

/// Declares a [`Query`] constant for each row, and `PARAMS`, which lists the rows in order.
///
/// A row has the form `NAME: Shape = param(code, key, C name).builder_methods();`. The shape is the
/// Rust type of the value, in brackets for a list. If the shape is one of the marker types in
/// `shape.rs`, which each fit several C types, the C type is a fourth argument to `param`.
macro_rules! params {
    ($subject:ident; $(
        $name:ident: $shape:tt = param($code:expr, $key:expr, $c_name:expr $(, $ty:expr)?)
        $(.$method:ident($($argument:expr),*))*;
    )*) => {
        $(
            #[doc = concat!("`", $c_name, "`.")]
            $(#[doc = help!($method($($argument),*))])*
            pub const $name: Query<$subject, rust_type!($shape)> = {
                const ROW: Param = param($code, $key, $c_name, c_type!($shape $(, $ty)?))
                    $(.$method($($argument),*))*;
                Query::new(&ROW)
            };
        )*
        pub(super) static PARAMS: &[&Param] = &[$($name.param),*];
    };
}

/// Expands a row's shape to the second type argument of its [`Query`].
macro_rules! rust_type {
    ([$item:ident]) => { Vec<shape::$item> };
    ($shape:ident) => { shape::$shape };
}

/// Expands to a row's C type. If the row gives that explicitly, this checks at compile time that it
/// fits the shape.
macro_rules! c_type {
    ([$item:ident]) => {
        List(shape::$item::ELEMENT)
    };
    ($shape:ident) => {
        One(shape::$shape::ELEMENT)
    };
    ($marker:ident, $ty:expr) => {{
        assert!(shape::$marker::fits($ty), "the shape does not fit the row's C type");
        $ty
    }};
}

/// Picks the help text out of a row's `.about(...)` call, for use as the constant's documentation.
/// Any other builder method expands to an empty string.
macro_rules! help {
    (about($label:expr, $help:expr)) => {
        $help
    };
    ($($other:tt)*) => {
        ""
    };
}
pub(super) use {c_type, help, params, rust_type};
