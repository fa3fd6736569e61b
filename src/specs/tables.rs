//! What the reader of specs takes from the rules.

use indexmap::IndexMap;

use super::decisions::DecisionSettings;
use super::layout::Layout;
use crate::rules::typed::{Section, declare};

declare! {
    LAYOUTS: Section<IndexMap<String, Layout>> = "layouts";
    DECISIONS: Section<DecisionSettings> = "decisions";
}
