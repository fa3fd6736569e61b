//! What holds of `select` on any tree.

use proptest::prelude::*;

use crate::select::keys;
use crate::support::{Run, Sandbox, seeded, texts};

const BUCKETS: [&str; 3] = ["required", "recommended", "optional"];
const CATALOGS: usize = 20;

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn buckets_are_sorted_disjoint_closed_and_repeatable(
        catalogs in proptest::collection::vec((0..3_usize, proptest::bool::weighted(0.3), proptest::collection::vec(0..CATALOGS, 0..3)), CATALOGS),
    ) {
        let key = |index: usize| format!("g{}/c{index}", index % 9);
        let select = |order: Vec<usize>, threads: &str| {
            let tree = Sandbox::new();
            for index in order {
                let (bucket, matches, needs) = &catalogs[index];
                let needs: Vec<String> = needs.iter().map(|&other| key(other)).collect();
                tree.catalog(&key(index), BUCKETS[*bucket], &format!("type: {}; depends-on: {needs:?}", if *matches { "api" } else { "x" }));
            }
            Run::of(tree.command("select --phase plan --capabilities api --include-optional --explain").env("RAYON_NUM_THREADS", threads), "")
        };
        let (run, again) = (select((0..CATALOGS).collect(), "1"), select((0..CATALOGS).rev().collect(), "4"));
        prop_assert_eq!((&run.stdout, &run.stderr), (&again.stdout, &again.stderr));

        let pack = run.json("pack");
        prop_assert!(BUCKETS.iter().all(|bucket| texts(&pack[bucket]).is_sorted()));
        let ranks = |index: usize| (0..3).filter(|&rank| keys(&pack[BUCKETS[rank]]).contains(&key(index).as_str())).collect::<Vec<_>>();
        for (index, (bucket, matches, _)) in catalogs.iter().enumerate() {
            let dependents = (0..CATALOGS).filter(|&other| catalogs[other].2.contains(&index));
            let highest = dependents.flat_map(ranks).chain(matches.then_some(*bucket)).min();
            prop_assert_eq!(ranks(index), Vec::from_iter(highest));
        }
    }
}
