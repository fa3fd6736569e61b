//! What `carve` takes from the rules.

use super::CarveSettings;
use crate::rules::typed::{Section, declare};

declare! {
    CARVE: Section<CarveSettings> = "carve";
}
