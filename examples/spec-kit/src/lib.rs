//! The code behind `specs/001-discounts/spec.md`.

/// What a customer pays for a basket.
pub fn price(basket: u32) -> u32 {
    if basket >= 100 {
        basket - basket / 10
    } else {
        basket
    }
}

#[cfg(test)]
mod tests {
    use super::price;

    // verifies: FR-001
    #[test]
    fn large_orders_get_a_tenth_off() {
        assert_eq!((price(100), price(250)), (90, 225));
    }

    // verifies: FR-002
    #[test]
    fn small_orders_pay_in_full() {
        assert_eq!(price(99), 99);
    }

    // verifies: SC-001
    #[test]
    fn nobody_pays_more() {
        assert!((0..1_000).all(|basket| price(basket) <= basket));
    }
}
