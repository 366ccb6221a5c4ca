//! Tests that reduce one of a device's answers to yes or no.
//!
//! A device advertises a capability in one of several ways: with a boolean, a non-zero limit, a bit
//! in a bitfield or a name in a list. A [`Claim`] pairs a parameter with the test that suits it, so
//! that callers can treat all of these alike.

use crate::catalog::params::{EXTENSIONS, PROFILE};
use crate::catalog::{OfDevice, Param, Query, shape};
use crate::report::{Answers, Lookup, Value};

/// A yes-or-no statement that a device makes with its answer to one query.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// The parameter whose answer is tested.
    pub param: &'static Param,
    test: Test,
}

#[derive(Clone, Copy, Debug)]
enum Test {
    /// The answer is anything but false, zero, empty or `none`.
    Any,
    /// The answer is a bitfield with all of these bits set.
    Bits(u64),
    /// The answer is a list that contains this name.
    Listed(&'static str),
    /// The answer is a list that contains a name with this prefix.
    ListedWithPrefix(&'static str),
    /// The special case of [`Claim::INT64`].
    Int64,
}

/// Builds the claim that a bitfield has a bit set, as in
/// `flag!(SINGLE_FP_CONFIG, FpConfig::DENORM)`.
#[macro_export]
macro_rules! flag {
    ($query:expr, $ty:ident::$bit:ident) => {
        $crate::ability::Claim::bits::<$ty>($query, $ty::$bit.bits())
    };
}

impl Claim {
    /// The claim to have 64-bit integers.
    ///
    /// OpenCL has two *profiles*. Every device of the full profile has 64-bit integers. A device of
    /// the smaller, embedded profile has them only if it lists the extension `cles_khr_int64`.
    pub(super) const INT64: Self = Self { param: PROFILE.param, test: Test::Int64 };

    /// The claim that the answer is anything but false, zero, empty or `none`.
    pub const fn any<S>(query: Query<OfDevice, S>) -> Self {
        Self { param: query.param, test: Test::Any }
    }

    /// The claim that all of `bits` are set.
    ///
    /// Use [`flag!`](crate::flag) instead, which checks that the bit belongs to the query's type.
    /// This function cannot make that check, because a `const fn` cannot call a trait's methods.
    pub const fn bits<S>(query: Query<OfDevice, S>, bits: u64) -> Self {
        Self { param: query.param, test: Test::Bits(bits) }
    }

    /// The claim that the list contains `name`.
    pub const fn listed(query: Query<OfDevice, shape::Set>, name: &'static str) -> Self {
        Self { param: query.param, test: Test::Listed(name) }
    }

    pub(super) const fn listed_with_prefix(
        query: Query<OfDevice, shape::Set>,
        prefix: &'static str,
    ) -> Self {
        Self { param: query.param, test: Test::ListedWithPrefix(prefix) }
    }

    /// The claim that the device lists this extension.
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

    /// Whether the device makes the claim. Returns `None` if there is no answer to test.
    pub fn is_made_by(self, answers: &Answers) -> Option<bool> {
        self.lookup(answers).value()
    }

    /// Describes what the device said, for use as evidence in a message, as in
    /// `pipe_support is false`.
    pub fn describe(self, answers: &Answers) -> String {
        let key = self.param.key;
        let value = answers.value(self.param);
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
