//! What can be asked about a cookie.

/// The states in which a response can leave one.
pub const SET: &str = "set";
pub const EMPTIED: &str = "emptied";
pub const EXPIRED: &str = "expired";
pub const ABSENT: &str = "not set";

#[derive(Clone, Debug, PartialEq)]
pub enum CookiePart {
    State,
    /// The same in words that may also be about what the client holds: "it is not set".
    Held,
    Value,
    /// Whether it has this attribute.
    Has(&'static str),
    /// The value of this attribute.
    Attribute(&'static str),
}
