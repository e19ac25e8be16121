//! Who may decide, search and export. It is asked of Slack each time, so leaving takes effect at once.

use docket_core::Fault;
use docket_core::ids::ChannelId;
use docket_core::upload::Person;
use docket_slack::task::Task;
use docket_slack::{Fields, Identity, Slack};
use serde_json::{Value, json};

use crate::SlackApp;
use crate::directory::{channels_of, intake_channels};

const OUTSIDER: &str = "Only people from the organisation that runs Docket can do that.";
const NOT_LISTED: &str = "Only Docket's reviewers can do that. Ask whoever runs Docket to add you.";
const GUEST: &str = "Guests can do that only as reviewers. Ask whoever runs Docket to add you.";
const NOT_IN_THIS_CHANNEL: &str = "Only members of this channel can do that. Join it first.";
const NOT_IN_ANY_CHANNEL: &str =
    "Only members of a channel that Docket takes bills from can do that.";

impl SlackApp {
    /// The person, or the sentence that turns them away.
    pub(crate) async fn reviewer(
        &self,
        task: &Task,
    ) -> Result<Result<Person, &'static str>, Fault> {
        let identity = self.slack.identity().await?;
        let user = match self.slack.call("users.info", json!({ "user": task.user })).await {
            Ok(mut answer) => answer["user"].take(),
            Err(error) if error.is(&["user_not_found", "user_not_visible"]) => Value::Null,
            Err(error) => return Err(error.into()),
        };
        let listed = &self.settings.reviewers;
        let refusal = match () {
            () if !belongs(&user, &identity) => Some(OUTSIDER),
            () if listed.contains(&task.user) => None,
            () if !listed.is_empty() => Some(NOT_LISTED),
            () if user.flag("is_restricted") || user.flag("is_ultra_restricted") => Some(GUEST),
            () => self.refusal_by_channel(task).await?,
        };
        let person = Person { name: Slack::name_of(&user), ..Person::slack(&task.user) };
        Ok(refusal.map_or(Ok(person), Err))
    }

    async fn refusal_by_channel(&self, task: &Task) -> Result<Option<&'static str>, Fault> {
        let joined = channels_of(&self.slack, Some(&task.user)).await?;
        let has_joined = |id: &ChannelId| joined.iter().any(|channel| channel.id == *id);
        // Anyone can preview a public channel, and press its buttons without joining.
        if let Some(channel) = task.place.channel.as_ref().filter(|_| task.place.on_reply) {
            return Ok((!has_joined(channel)).then_some(NOT_IN_THIS_CHANNEL));
        }
        let intake = intake_channels(&self.slack).await?;
        Ok((!intake.iter().any(|channel| has_joined(&channel.id))).then_some(NOT_IN_ANY_CHANNEL))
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
