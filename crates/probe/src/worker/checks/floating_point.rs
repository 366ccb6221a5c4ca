//! Checks that a device's arithmetic on floats, doubles and halves (16-bit floats) is within the
//! error that the OpenCL specification allows.
//!
//! Errors are measured in ulp (units in the last place), the distance between two neighbouring
//! numbers of the type. A correctly rounded result is at most half an ulp from the exact result,
//! which the host works out in doubles. The limits are from the tables of ulp values in the OpenCL
//! C specification.

use clprobe_model::report::Feature;

use super::bench::{Bench, Launch, Width};
use super::results::{Verdict, judge, random};
use crate::sys::opencl::launch::Range;

/// How many pairs of operands each operation is tried on.
const PAIRS: usize = 256;
const CORRECTLY_ROUNDED: f64 = 0.5;

/// An expression in `a` and `b`, its exact value, and the error allowed in ulp.
type Operation = (&'static str, fn(f64, f64) -> f64, f64);

/// An IEEE 754 type.
#[derive(Clone, Copy)]
struct Format {
    width: Width,
    fraction_bits: i32,
    /// What is added to an exponent to store it.
    bias: i32,
}

const HALF: Format = Format { width: Width::Bits16, fraction_bits: 10, bias: 15 };
const FLOAT: Format = Format { width: Width::Bits32, fraction_bits: 23, bias: 127 };
const DOUBLE: Format = Format { width: Width::Bits64, fraction_bits: 52, bias: 1023 };

impl Format {
    /// The bits of a pseudo-random number from 1 to 16. In that range no result is infinite or
    /// denormal, which devices need not support.
    fn operand(self, index: usize) -> u64 {
        let exponent = self.bias as u64 + (random(index) >> 62);
        exponent << self.fraction_bits | random(index) & ((1 << self.fraction_bits) - 1)
    }

    /// Decodes a number of this type from its bits.
    fn value(self, bits: u64) -> f64 {
        match self.width {
            Width::Bits64 => f64::from_bits(bits),
            Width::Bits32 => f32::from_bits(bits as u32).into(),
            Width::Bits16 => {
                let (exponent, fraction) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64);
                let magnitude = match exponent {
                    0 => fraction * 2_f64.powi(-24),
                    31 if fraction == 0.0 => f64::INFINITY,
                    31 => f64::NAN,
                    _ => (1024.0 + fraction) * 2_f64.powi(exponent - 25),
                };
                if bits >> 15 == 1 { -magnitude } else { magnitude }
            }
        }
    }

    fn error_in_ulp(self, got: f64, exact: f64) -> f64 {
        let exponent = (exact.abs().to_bits() >> DOUBLE.fraction_bits) as i32 - DOUBLE.bias;
        // The scaling takes two steps, since the ulp of the smallest doubles is too small for
        // `powi`.
        let relative = (got - exact).abs() / 2_f64.powi(exponent.max(1 - self.bias));
        relative * 2_f64.powi(self.fraction_bits)
    }

    /// Formats a double with all its digits, and a smaller type with the digits of a float.
    fn show(self, number: f64) -> String {
        match self.width {
            Width::Bits64 => format!("{number:?}"),
            _ => format!("{:?}", number as f32),
        }
    }
}

fn add_subtract_multiply(rounds_to_nearest: bool) -> Vec<Operation> {
    // Rounding towards zero can lose nearly a whole ulp.
    let allowed = if rounds_to_nearest { CORRECTLY_ROUNDED } else { 1.0 };
    vec![
        ("a + b", |a, b| a + b, allowed),
        ("a - b", |a, b| a - b, allowed),
        ("a * b", |a, b| a * b, allowed),
    ]
}

pub fn float(bench: &mut Bench) -> Verdict {
    let mut operations = add_subtract_multiply(bench.claims.floats_round_to_nearest);
    operations.push(("a / b", |a, b| a / b, if bench.claims.is_embedded { 3.0 } else { 2.5 }));
    check(bench, Feature::Float, include_str!("kernels/float.cl"), FLOAT, &operations)
}

pub(crate) fn math(bench: &mut Bench) -> Verdict {
    let allowed_ulp = if bench.claims.is_embedded { 4.0 } else { 3.0 };
    let operations: [Operation; _] = [
        ("sqrt(a)", |a, _| a.sqrt(), allowed_ulp),
        ("exp(a)", |a, _| a.exp(), allowed_ulp),
        ("log(a)", |a, _| a.ln(), allowed_ulp),
        ("sin(a)", |a, _| a.sin(), 4.0),
        ("cos(a)", |a, _| a.cos(), 4.0),
        ("pow(a, b)", f64::powf, 16.0),
    ];
    check(bench, Feature::Math, include_str!("kernels/math.cl"), FLOAT, &operations)
}

pub fn double(bench: &mut Bench) -> Verdict {
    let operations: [Operation; _] = [
        // The host's doubles are correctly rounded too, so these must match them exactly.
        ("a + b", |a, b| a + b, 0.0),
        ("a - b", |a, b| a - b, 0.0),
        ("a * b", |a, b| a * b, 0.0),
        ("a / b", |a, b| a / b, 0.0),
        ("sqrt(a)", |a, _| a.sqrt(), 0.0),
        // The specification allows 3 ulp, and the host's own function may be off by one more.
        ("exp(a)", |a, _| a.exp(), 4.0),
    ];
    check(bench, Feature::Double, include_str!("kernels/double.cl"), DOUBLE, &operations)
}

pub fn half(bench: &mut Bench) -> Verdict {
    let operations = add_subtract_multiply(bench.claims.halves_round_to_nearest);
    check(bench, Feature::Half, include_str!("kernels/half.cl"), HALF, &operations)
}

/// Runs the kernel in `source` on pairs of operands, and checks every result. `operations` must be
/// in the order in which the kernel stores their results.
fn check(
    bench: &mut Bench,
    feature: Feature,
    source: &str,
    format: Format,
    operations: &[Operation],
) -> Verdict {
    let kernel = bench.build(feature, source)?;
    let input: Vec<u64> = (0..2 * PAIRS).map(|index| format.operand(index)).collect();
    let launch = Launch::new(format.width, &input, PAIRS * operations.len(), Range::of(PAIRS));
    let results = bench.run(kernel, launch)?;
    judge(results.len(), |index| {
        let pair = index / operations.len();
        let [a, b] = [2 * pair, 2 * pair + 1].map(|index| format.value(input[index]));
        let operation = operations[index % operations.len()];
        describe_error(format, operation, a, b, format.value(results[index]))
    })
}

/// Describes the error if `got` is further from the exact result than the operation allows.
fn describe_error(
    format: Format,
    operation: Operation,
    a: f64,
    b: f64,
    got: f64,
) -> Option<String> {
    let (expression, compute, allowed) = operation;
    let exact = compute(a, b);
    // This is false for a NaN.
    if format.error_in_ulp(got, exact) <= allowed {
        return None;
    }
    let [a, b, got, exact] = [a, b, got, exact].map(|number| format.show(number));
    let second = if expression.contains('b') { format!(" and b = {b}") } else { String::new() };
    let margin = if allowed > 0.0 { format!("within {allowed} ulp of ") } else { String::new() };
    Some(format!("for a = {a}{second}, {expression} is {got}, not {margin}{exact}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_may_be_off_by_its_allowance_and_no_more() {
        let root: Operation = ("sqrt(a)", |a, _| a.sqrt(), 3.0);
        let off_by = |ulp: u64| FLOAT.value(u64::from(3_f32.to_bits()) + ulp);
        assert_eq!(describe_error(FLOAT, root, 9.0, 1.0, off_by(3)), None);
        assert_eq!(
            describe_error(FLOAT, root, 9.0, 1.0, off_by(4)).unwrap(),
            "for a = 9.0, sqrt(a) is 3.000001, not within 3 ulp of 3.0"
        );
        assert!(describe_error(FLOAT, root, 9.0, 1.0, f64::NAN).is_some());
    }

    #[test]
    fn an_exact_zero_is_right_in_every_format() {
        for format in [HALF, FLOAT, DOUBLE] {
            assert_eq!(format.error_in_ulp(0.0, 0.0), 0.0);
        }
    }

    #[test]
    fn halves_are_decoded() {
        let values = [0x3C00, 0xC100, 0x7BFF, 0x0001, 0x7C00].map(|bits| HALF.value(bits));
        assert_eq!(values, [1.0, -2.5, 65504.0, 1.0 / 16_777_216.0, f64::INFINITY]);
    }
}
