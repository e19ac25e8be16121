//! Who someone is. It is asked of Slack each time, so leaving takes effect at once.

use docket_core::Fault;
use docket_core::ids::UserId;
use docket_core::ports::Member;
use docket_core::text::one_line;
use docket_core::upload::{NAME_CHARS_MAX, Person};
use serde_json::{Value, json};

use crate::{JsonFields, Slack, TokenOwner};

impl Slack {
    pub(crate) async fn look_up_member(&self, id: &UserId) -> Result<Member, Fault> {
        let identity = self.identity().await?;
        let user = match self.call("users.info", json!({ "user": id })).await {
            Err(error) if error.is(&["user_not_found", "user_not_visible"]) => Value::Null,
            answer => answer?["user"].take(),
        };
        let is_admin = |user: &Value| user.flag("is_admin") || user.flag("is_owner");
        // An admin of a sister workspace is none here, unless of the whole organisation.
        let is_at_home = user.text("team_id") == Some(identity.installation.team.as_str());
        Ok(Member {
            person: Person { name: name_of(&user), ..Person::slack(id) },
            is_admin: is_at_home && is_admin(&user) || is_admin(&user["enterprise_user"]),
            is_outsider: !belongs(&user, &identity),
        })
    }
}

/// The name in one of `users.info`'s user objects.
pub(crate) fn name_of(user: &Value) -> Option<String> {
    let name = user.text("real_name").or(user["profile"].text("real_name"));
    name.or(user.text("name")).map(|name| one_line(name, NAME_CHARS_MAX))
}

/// In an Enterprise organisation a colleague's home can be a sister workspace.
fn belongs(user: &Value, ours: &TokenOwner) -> bool {
    let enterprise = user["enterprise_user"].text("enterprise_id");
    let is_ours = user.text("team_id") == Some(ours.installation.team.as_str())
        || enterprise.is_some() && enterprise == ours.enterprise.as_deref();
    is_ours && !user.flag("is_stranger") && !user.flag("deleted")
}

#[cfg(test)]
mod tests {
    use docket_core::ids::TeamId;

    use super::*;
    use crate::message::Installation;

    #[test]
    fn a_sister_workspace_belongs_and_another_enterprise_does_not() {
        let installation =
            Installation { team: TeamId::new("T1"), bot_user: None, bot_id: None, app_id: None };
        let ours = TokenOwner {
            installation,
            enterprise: Some("E1".into()),
            team_name: None,
            scopes: vec![],
        };
        let from = |id| json!({ "team_id": "T2", "enterprise_user": { "enterprise_id": id } });
        assert!(belongs(&from("E1"), &ours));
        assert!(!belongs(&from("E2"), &ours));
        assert!(!belongs(&json!({ "team_id": "T1", "deleted": true }), &ours));
        assert!(!belongs(&json!({ "team_id": "T2" }), &TokenOwner { enterprise: None, ..ours }));
    }
}
