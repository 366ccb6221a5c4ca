//! Typed constants for parameters, so that a wrong key or a wrong type does not compile.
//!
//! Each row of the catalogue declares one, such as `GLOBAL_MEM_SIZE`. Its type says which kind of
//! object answers it, and what `device.get(GLOBAL_MEM_SIZE)` returns.

use std::marker::PhantomData;

use super::{Param, shape};

/// One of the `params`: a query to a platform or a device, with its [`Shape`](super::Shape).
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

/// Declares a constant for each row, and `PARAMS`, the rows in order.
///
/// A row names the Rust type of its value, with brackets for a list. It gives a C type as well only
/// if that Rust type is one of the markers in `shape.rs`.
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

macro_rules! rust_type {
    ([$item:ident]) => { Vec<shape::$item> };
    ($shape:ident) => { shape::$shape };
}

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

/// A row's explanation is its constant's documentation too.
macro_rules! help {
    (about($label:expr, $help:expr)) => {
        $help
    };
    ($($other:tt)*) => {
        ""
    };
}
pub(super) use {c_type, help, params, rust_type};
