//! Numbers in JSON results.

/// `number` as JSON: a string above 2^53, which JavaScript would round.
pub fn whole_number(number: u64) -> serde_json::Value {
    if number > 1 << 53 { number.to_string().into() } else { number.into() }
}
