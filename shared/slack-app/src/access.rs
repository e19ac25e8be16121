//! Who is asking. It is asked of Slack each time, so leaving takes effect at once.

use docket_books::{Actor, Caller, Error};
use docket_core::Fault;
use docket_core::ids::UserId;
use docket_core::upload::Person;
use docket_slack::{Fields, Identity, Slack};
use serde_json::{Value, json};

use crate::SlackApp;

impl SlackApp {
    pub(crate) async fn actor(&self, id: &UserId) -> Result<Actor, Error> {
        let identity = self.slack.identity().await?;
        let user = match self.slack.call("users.info", json!({ "user": id })).await {
            Ok(mut answer) => answer["user"].take(),
            Err(error) if error.is(&["user_not_found", "user_not_visible"]) => Value::Null,
            Err(error) => return Err(Fault::from(error).into()),
        };
        let is_admin = |user: &Value| user.flag("is_admin") || user.flag("is_owner");
        // An admin of a sister workspace is none here, unless of the whole organisation.
        let is_at_home = user.text("team_id") == Some(identity.installation.team.as_str());
        Ok(self.books.actor(Caller::Member {
            person: Person { name: Slack::name_of(&user), ..Person::slack(id) },
            is_admin: is_at_home && is_admin(&user) || is_admin(&user["enterprise_user"]),
            is_outsider: !belongs(&user, &identity),
        })?)
    }
}

/// In an Enterprise organisation a colleague's home can be a sister workspace.
fn belongs(user: &Value, ours: &Identity) -> bool {
    let enterprise = user["enterprise_user"].text("enterprise_id");
    let is_ours = user.text("team_id") == Some(ours.installation.team.as_str())
        || enterprise.is_some() && enterprise == ours.enterprise.as_deref();
    is_ours && !user.flag("is_stranger") && !user.flag("deleted")
}

#[cfg(test)]
mod tests {
    use docket_core::ids::TeamId;
    use docket_slack::message::Installation;

    use super::*;

    #[test]
    fn a_sister_workspace_belongs_and_another_enterprise_does_not() {
        let installation =
            Installation { team: TeamId::new("T1"), bot_user: None, bot_id: None, app_id: None };
        let ours = Identity {
            installation,
            enterprise: Some("E1".into()),
            team_name: None,
            scopes: vec![],
        };
        let from = |id| json!({ "team_id": "T2", "enterprise_user": { "enterprise_id": id } });
        assert!(belongs(&from("E1"), &ours));
        assert!(!belongs(&from("E2"), &ours));
        assert!(!belongs(&json!({ "team_id": "T1", "deleted": true }), &ours));
        assert!(!belongs(&json!({ "team_id": "T2" }), &Identity { enterprise: None, ..ours }));
    }
}
