//! What reading a catalog takes from the rules.

use crate::rules::typed::{FactName, declare};

declare! {
    /// Its values are the phases that a catalog may be loaded in.
    PHASE: FactName = "phase";
}
