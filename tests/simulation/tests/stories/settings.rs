//! Settings, as the worker and a command on the same books see them.

use std::sync::Arc;

use docket_app::Ports;
use docket_simulation::office::Setup;

use crate::story::{Story, gas};

#[test]
fn a_running_worker_follows_a_journalled_setting_over_its_variable() {
    let variables = vec![("DOCKET_APPROVAL_LIMIT", "1000 EUR")];
    let story = Story::with(Setup { variables, ..Setup::default() });
    story.wait_minutes(30);
    story.ask(|books, actor| async move {
        books.set_setting(&actor, "approval-limit", Some("100 EUR"), |_| Ok(())).await.unwrap()
    });
    story.upload(&gas());
    assert_eq!(story.status(&gas()), "review");
}

#[test]
fn a_parameter_that_cloudformation_garbles_reaches_a_command_whole() {
    let variables = vec![("DOCKET_OWN_COMPANY", "Müller & Söhne")];
    let story = Story::with(Setup { variables, ..Setup::default() });
    story.wait_minutes(6);
    for (given, wanted) in [("M?ller & S?hne", "Müller & Söhne"), ("Guess? Inc", "Guess? Inc")] {
        let books = story.run(|office| async move {
            let variables = move |name: &str| (name == "DOCKET_OWN_COMPANY").then(|| given.into());
            Ports { variables: Arc::new(variables), ..office.ports.clone() }.books().await.unwrap()
        });
        assert_eq!(books.settings().text("own-company"), Some(wanted));
    }
}
