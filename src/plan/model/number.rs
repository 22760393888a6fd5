//! Decimal numbers of any size, compared exactly.

use std::cmp::Ordering;
use std::fmt::{self, Display, Formatter};

/// A number with all the digits that it was written with.
#[derive(Clone, Debug)]
pub struct Number {
    written: String,
    is_negative: bool,
    /// Without zeros at either end, and so empty for zero.
    digits: String,
    /// The power of ten by which `0.DIGITS` is multiplied.
    scale: i64,
}

impl Number {
    /// Reads a numeral such as `-12.5e3`.
    pub fn parse(written: &str) -> Option<Self> {
        let unsigned = written.strip_prefix('-').unwrap_or(written);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        if whole.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let significant = all.trim_start_matches('0');
        let point = significant.len() as i64 - fraction.len() as i64;
        Some(Self {
            written: written.to_owned(),
            is_negative: unsigned.len() < written.len(),
            digits: significant.trim_end_matches('0').to_owned(),
            scale: point.checked_add(exponent.parse().ok()?)?,
        })
    }

    /// The shortest decimal that stands for a float.
    pub fn of_float(float: f64) -> Option<Self> {
        Self::parse(&float.to_string())
    }

    /// The float that stands for this number and for no neighbour of it, if there is one.
    pub fn as_float(&self) -> Option<f64> {
        const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;
        let float: f64 = self.written.parse().ok()?;
        let is_short = self.written.len() <= f64::DIGITS as usize && self.scale.abs() < 300;
        if float.abs() < LARGEST_EXACT && (is_short || Self::of_float(float)? == *self) {
            Some(float)
        } else {
            None
        }
    }

    pub fn is_written_whole(&self) -> bool {
        !self.written.contains(['.', 'e', 'E'])
    }

    fn sign(&self) -> i8 {
        match (self.digits.is_empty(), self.is_negative) {
            (true, _) => 0,
            (_, true) => -1,
            _ => 1,
        }
    }
}

impl From<u64> for Number {
    fn from(whole: u64) -> Self {
        Self::parse(&whole.to_string()).expect("digits are a numeral")
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_size = (self.scale, &self.digits).cmp(&(other.scale, &other.digits));
        match (self.sign(), other.sign()) {
            (1, 1) => by_size,
            (-1, -1) => by_size.reverse(),
            (own, others) => own.cmp(&others),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Display for Number {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.written)
    }
}

#[cfg(test)]
mod tests {
    use super::Number;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn order_is_that_of_the_values() {
        let rising = "-1e400 -10 -9.5 -0.001 0 1e-400 0.1 0.10000000000000000001 1 \
            9007199254740992 \
                      9007199254740993 123456789012345678901234567890 1e400";
        let rising: Vec<Number> = rising.split_whitespace().map(number).collect();
        for pair in rising.windows(2) {
            assert!(pair[0] < pair[1], "{pair:?}");
        }
        for (a, b) in [
            ("1", "1.0"),
            ("-0", "0.00"),
            ("120", "1.2e+2"),
            ("0.05", "5E-2"),
        ] {
            assert_eq!(number(a), number(b));
        }
    }

    #[test]
    fn a_float_stands_for_few_numbers() {
        assert_eq!(number("0.1").as_float(), Some(0.1));
        assert_eq!(number("0.10000000000000000001").as_float(), None);
        assert_eq!(number("9007199254740992").as_float(), None);
    }
}
