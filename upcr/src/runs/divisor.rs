//! Division by a number whose reciprocal is at hand.

/// C's `upcr_divisor_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Divisor {
    pub value: i64,
    reciprocal: u64,
}

impl Divisor {
    pub fn new(value: i64) -> Self {
        Divisor { value, reciprocal: u64::MAX.checked_div(value as u64).unwrap_or(0) }
    }

    /// The quotient, rounded down, and the remainder. The divisor must be positive.
    #[inline(always)]
    pub fn split(self, number: i64) -> (i64, i64) {
        if number < 0 {
            return self.split_negative(number);
        }
        // The reciprocal was rounded down, so this is at most one short.
        let guess = ((number as u128 * u128::from(self.reciprocal)) >> 64) as i64;
        let rest = number - guess * self.value;
        if rest >= self.value { (guess + 1, rest - self.value) } else { (guess, rest) }
    }

    #[cold]
    fn split_negative(self, number: i64) -> (i64, i64) {
        (number.div_euclid(self.value), number.rem_euclid(self.value))
    }
}

#[cfg(test)]
mod tests {
    use super::Divisor;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(4000))]

        #[test]
        fn agrees_with_division(number: i64, shift in 0..63_u32, value in 1..i64::MAX, value_shift in 0..63_u32) {
            let (number, value) = (number >> shift, (value >> value_shift).max(1));
            for number in [number, number / value * value] {
                prop_assert_eq!(Divisor::new(value).split(number), (number.div_euclid(value), number.rem_euclid(value)));
            }
        }
    }
}
