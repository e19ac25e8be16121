//! Taking a decision from a button, a form or a command, and adding what only the books know.

use docket_books::{Actor, Error};
use docket_core::Fault;
use docket_core::bill::Field;
use docket_core::correction::{Correction, TypedCorrection};
use docket_core::decision::{Action, DecisionRequest};
use docket_core::record::Record;
use docket_slack::blocks::{Post, RichText};
use docket_slack::control::{Control, button};
use docket_slack::reply::gist;
use docket_slack::task::Task;

use crate::SlackApp;

impl SlackApp {
    /// What to tell the person, if anything. The pipeline updates the reply itself.
    pub(crate) async fn decide(
        &self,
        task: &Task,
        actor: &Actor,
        mut request: DecisionRequest,
    ) -> Result<Option<Post>, Fault> {
        let decided = match self.complete(actor, &mut request).await {
            Ok(Some(question)) => return Ok(Some(question)),
            Ok(None) => self.books.decide(actor, &request).await,
            Err(error) => Err(error),
        };
        let words = match decided {
            Ok(_) if task.place.on_reply => return Ok(None),
            Ok(_) => format!("You {} it.", request.action.past_tense()),
            Err(Error::Denied(denial)) => format!("Nothing was changed. {denial}"),
            Err(Error::Fault(fault)) => return Err(fault),
        };
        let record = self.books.record(actor, &request.record).await?;
        let about = record.map(|record| gist(&record).text("\n")).unwrap_or_default();
        Ok(Some(Post::default().section(about.then(RichText::new(words)))))
    }

    /// The ingress reads nothing, so it knows no pieces, no categories and nobody's name. Returns a
    /// question, if one must be answered first.
    async fn complete(
        &self,
        actor: &Actor,
        request: &mut DecisionRequest,
    ) -> Result<Option<Post>, Error> {
        let Some(record) = self.books.record(actor, &request.record).await? else {
            return Ok(None);
        };
        match &mut request.action {
            Action::Split { pieces } if pieces.is_empty() => {
                match self.books.split_action(actor, &record, None).await {
                    Err(Error::Denied(_)) => {
                        let advice = RichText::new(
                            "Docket cannot tell where each bill ends. Give their pages, like ",
                        );
                        return Ok(Some(
                            Post::default()
                                .section(advice.code(format!("/docket split {} 1,2-3", record.id))),
                        ));
                    }
                    found => request.action = found?,
                }
            }
            Action::Correct { changes } => {
                let named = [(Field::Category, &changes.category), (Field::Payer, &changes.payer)];
                let texts =
                    named.into_iter().filter_map(|(field, text)| Some((field, text.clone()??)));
                let typed = TypedCorrection {
                    texts: texts.collect(),
                    confirmed: changes.confirmed.clone(),
                };
                let Ok(known) = self.books.correction(actor, &record, &typed).await? else {
                    return Ok(self.ask_category(&record, request.revision, changes).await?);
                };
                changes.category = known.category.or(changes.category.take());
                changes.payer = known.payer.or(changes.payer.take());
            }
            _ => {}
        }
        Ok(None)
    }

    /// The form has closed by now, so each answer carries all that was typed into it.
    async fn ask_category(
        &self,
        record: &Record,
        revision: u32,
        changes: &Correction,
    ) -> Result<Option<Post>, Fault> {
        let Some(typed) = changes.category.clone().flatten() else { return Ok(None) };
        let Some(nearest) = self.books.nearest_category(&typed).await? else { return Ok(None) };
        let answer = |id: &str, verb: &str, category: &str| {
            let mut changes = Box::new(changes.clone());
            changes.category = Some(Some(category.to_owned()));
            changes.confirmed.insert(Field::Category);
            let action = Action::Correct { changes };
            let control = Control::Decide { record: record.id.clone(), revision, action };
            control.fits_a_button().then(|| button(id, &format!("{verb} “{category}”"), &control))
        };
        let answers =
            [answer("known_category", "Use", &nearest), answer("new_category", "Add", &typed)];
        let question = format!(
            "\nNothing is saved yet. There is no category “{typed}”. Did you mean “{nearest}”?"
        );
        let post = Post::default().section(gist(record).text(question));
        Ok(Some(post.buttons(answers.into_iter().flatten().collect())))
    }
}
