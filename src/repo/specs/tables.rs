//! What the reader of specs takes from the rules.

use indexmap::IndexMap;

use crate::repo::{DecisionSettings, Layout};
use crate::rules::{Section, declare};

declare! {
    LAYOUTS: Section<IndexMap<String, Layout>> = "layouts";
    DECISIONS: Section<DecisionSettings> = "decisions";
}
