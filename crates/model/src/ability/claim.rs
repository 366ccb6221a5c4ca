//! The way in which one answer of a device says yes or no.

use crate::catalog::params::{EXTENSIONS, PROFILE};
use crate::catalog::{OfDevice, Param, Query, shape};
use crate::report::{Answers, Lookup, Value};

/// A yes-or-no statement that a device makes with its answer to one query.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub param: &'static Param,
    test: Test,
}

#[derive(Clone, Copy, Debug)]
enum Test {
    Any,
    Bits(u64),
    Listed(&'static str),
    ListedWithPrefix(&'static str),
    Int64,
}

/// The claim that a bitfield has a bit, as in `flag!(SINGLE_FP_CONFIG, FpConfig::DENORM)`.
#[macro_export]
macro_rules! flag {
    ($query:expr, $ty:ident::$bit:ident) => {
        $crate::ability::Claim::bits::<$ty>($query, $ty::$bit.bits())
    };
}

impl Claim {
    /// Every device of the full profile has 64-bit integers. An embedded one lists an extension.
    pub(super) const INT64: Self = Self { param: PROFILE.param, test: Test::Int64 };

    /// The answer is anything but false, zero, empty or `none`.
    pub const fn any<S>(query: Query<OfDevice, S>) -> Self {
        Self { param: query.param, test: Test::Any }
    }

    /// Use [`flag!`](crate::flag), which checks that the bit is of the query's type. A function
    /// cannot do that in a constant, where no trait's method can be called.
    pub const fn bits<S>(query: Query<OfDevice, S>, bits: u64) -> Self {
        Self { param: query.param, test: Test::Bits(bits) }
    }

    pub const fn listed(query: Query<OfDevice, shape::Set>, name: &'static str) -> Self {
        Self { param: query.param, test: Test::Listed(name) }
    }

    pub(super) const fn listed_with_prefix(
        query: Query<OfDevice, shape::Set>,
        prefix: &'static str,
    ) -> Self {
        Self { param: query.param, test: Test::ListedWithPrefix(prefix) }
    }

    pub const fn extension(name: &'static str) -> Self {
        Self::listed(EXTENSIONS, name)
    }

    /// Whether the device makes the claim, or why that is not known.
    pub fn lookup(self, answers: &Answers) -> Lookup<'_, bool> {
        answers.lookup(self.param).and_then(|value| match self.test {
            Test::Any => Some(!value.is_nothing()),
            Test::Bits(bits) => Some(value.bits(self.param.ty.names()?) & bits == bits),
            Test::Listed(name) => Some(value.names().has(name)),
            Test::ListedWithPrefix(prefix) => {
                Some(value.names().names().any(|name| name.starts_with(prefix)))
            }
            Test::Int64 if answers.is_embedded()? => {
                Self::extension("cles_khr_int64").is_made_by(answers)
            }
            Test::Int64 => Some(true),
        })
    }

    /// `None` if the device gave no answer.
    pub fn is_made_by(self, answers: &Answers) -> Option<bool> {
        self.lookup(answers).value()
    }

    /// What the device said, such as `pipe_support is false`.
    pub fn describe(self, answers: &Answers) -> String {
        let (key, value) = (self.param.key, answers.value(self.param));
        let verb = if self.is_made_by(answers) == Some(true) { "has" } else { "lacks" };
        match (self.test, self.param.ty.names()) {
            (Test::Listed(name) | Test::ListedWithPrefix(name), _) => {
                format!("{key} {verb} {name}")
            }
            (Test::Bits(bits), Some(names)) => {
                format!("{key} {verb} {}", Value::flags(names, bits))
            }
            (Test::Int64, _) if answers.is_embedded() == Some(true) => {
                format!("this embedded device {verb} cles_khr_int64")
            }
            _ => match value.filter(|value| !value.items().is_empty()) {
                Some(value) => format!("{key} is {value}"),
                None => format!("{key} is empty"),
            },
        }
    }
}
