//! Ranking texts by the words of a task. `docs/route.md` has the method.

pub mod fields;
mod index;
pub mod passages;
pub mod scores;
mod vocabulary;

pub use self::fields::{Cues, PageField};
pub use self::index::{Counted, Passage, RankingSettings, TermIndex};
pub use self::passages::RankedPassages;
pub use self::scores::{Match, Ranking};
pub use self::vocabulary::{Counter, LONGEST_TASK, TaskTerms, Vocabulary};
