//! App Home: what waits, this month's totals, what falls due, and the latest notifications.

use docket_books::{Actor, Filter};
use docket_core::Fault;
use docket_core::ids::UserId;
use docket_core::money::Money;
use docket_core::record::Record;
use docket_core::text::one_line;
use docket_core::typed::Month;
use docket_events::{Notification, recent_notifications};
use docket_slack::blocks::{Post, RichText, shortened};
use docket_slack::task::Task;
use jiff::civil::Date;
use serde_json::json;

use crate::SlackApp;
use crate::lists::{self, noting_rest, noting_whose};

/// A card takes up to eleven blocks, and a view holds a hundred.
const CARDS_MAX: usize = 6;
const DUE_MAX: usize = 10;
const DUE_DAYS: u16 = 14;
const NOTIFICATIONS_MAX: usize = 5;

impl SlackApp {
    /// `banner` is the outcome of a button pressed here.
    pub(crate) async fn show_home(
        &self,
        task: &Task,
        actor: &Actor,
        banner: Option<Post>,
    ) -> Result<(), Fault> {
        let (journal, today) = (self.journal(), self.books.today());
        let month = Month::of(today);
        let waiting = self.waiting(actor).await?;
        let totals = self.books.totals(actor, &Filter::in_period(month)).await?;
        let due = self.books.due_soon(actor, DUE_DAYS).await?;

        let mut home = banner.unwrap_or_default().header("Waiting for review");
        for waiting in waiting.iter().take(CARDS_MAX) {
            home = home.then(lists::waiting_card(waiting)).divider();
        }
        home = or_saying(home, waiting.is_empty(), "Nothing waits for review.");
        home = noting_rest(home, CARDS_MAX, waiting.len(), "They follow as these are decided.");

        home = home.header(&month.name()).lines(lists::totals(&totals));

        home =
            home.header("Due soon").lines(due.iter().take(DUE_MAX).map(|it| due_line(it, today)));
        home = or_saying(home, due.is_empty(), "Nothing falls due in the next two weeks.");
        home = noting_rest(home, DUE_MAX, due.len(), "They fall due later.");

        if actor.sees_all() {
            let notifications = recent_notifications(journal, NOTIFICATIONS_MAX).await?;
            home = home.header("Notifications").lines(notifications.iter().map(notification_line));
            home = or_saying(home, notifications.is_empty(), "None yet.");
        }

        let footer = RichText::new("As of ").time(journal.now()).text(" · ").code("/docket help");
        self.publish(&task.user, &noting_whose(home, actor).context(footer)).await
    }

    pub(crate) async fn publish(&self, user: &UserId, home: &Post) -> Result<(), Fault> {
        let view = json!({ "user_id": user, "view": { "type": "home", "blocks": home.blocks() } });
        Ok(self.slack.call("views.publish", view).await.map(drop)?)
    }
}

fn or_saying(home: Post, is_empty: bool, words: &str) -> Post {
    if is_empty { home.section(RichText::new(words)) } else { home }
}

fn due_line(record: &Record, today: Date) -> RichText {
    let due = record.payable_on().unwrap_or(today);
    let when = if due < today { format!("Was due {due}") } else { format!("Due {due}") };
    let owed = record.settlement().map(|it| it.owed()).zip(record.bill.currency);
    let owed = owed.map(|(amount, currency)| format!(" · {} owed", Money::new(amount, currency)));
    let name = shortened(record.supplier_name().unwrap_or_default(), 80);
    RichText::default()
        .link(record.link.as_deref(), when)
        .text(format!(": {name}{}", owed.unwrap_or_default()))
}

fn notification_line(notification: &Notification) -> RichText {
    let title = notification.title.as_ref().map(|title| format!("{}: ", one_line(title, 80)));
    let words = title.unwrap_or_default() + &one_line(&notification.message, 200);
    RichText::default()
        .time(notification.created_at)
        .text("  ")
        .link(notification.link.as_deref(), words)
}
