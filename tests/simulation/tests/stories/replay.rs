//! A seed must say everything about its run, or a violation could not be replayed.

use docket_simulation::{run_seed, run_tour};

#[test]
fn a_seed_gives_the_same_run_every_time_and_another_seed_another() {
    for seed in 0..8 {
        assert_eq!(run_seed(seed), run_seed(seed));
    }
    assert_ne!(run_seed(1).calls, run_seed(2).calls);
}

#[test]
fn the_tour_that_the_exhaustive_pass_breaks_reaches_every_kind_of_effect() {
    let tour = run_tour(None);
    assert_eq!(tour.broken, []);
    let effects = [
        "create filed/",
        "create voided/",
        "/upload/drive",
        "batchUpdate",
        "chat.update",
        "views.open",
        "sms",
        "POST /in",
        "append claim",
        "rework",
        "append transaction",
        "append calendar",
    ];
    for effect in effects {
        assert!(tour.calls.iter().any(|call| call.name.contains(effect)), "{effect}");
    }
}
