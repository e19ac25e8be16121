//! A mail server whose folder can be renumbered at any moment.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use bytes::Bytes;
use docket_core::Fault;
use docket_mailbox::{Address, FetchedMail, MailFolder, MailServer};
use jiff::civil::Date;

use crate::papers::Paper;
use crate::services::Unreliable;

#[derive(Default)]
pub struct Inbox(Mutex<Mail>);

#[derive(Clone, Default)]
struct Mail {
    uid_validity: u32,
    /// With the day of arrival. A message's UID is its place here, from 1.
    messages: Vec<(Date, Bytes)>,
}

impl Inbox {
    pub fn receive(&self, paper: &Paper, today: Date) {
        let messages = &mut self.0.lock().unwrap().messages;
        let id = format!("Message-ID: <{}@vendor.example>\n", messages.len());
        let email = Paper::email(std::slice::from_ref(paper));
        messages.push((today, [id.as_bytes(), &email].concat().into()));
    }

    pub fn renumber(&self) {
        let mut mail = self.0.lock().unwrap();
        mail.uid_validity += 1;
        mail.messages.reverse();
    }
}

impl Unreliable<Inbox> {
    async fn look(&self, name: &str) -> Result<Mail, Fault> {
        self.call(name.into(), |inbox| async move { Ok(inbox.0.lock().unwrap().clone()) }).await
    }
}

#[async_trait]
impl MailServer for Unreliable<Inbox> {
    async fn open(&self, _: &Address) -> Result<Box<dyn MailFolder>, Fault> {
        let opened = self.look("open the mailbox").await?;
        let (chaos, inner) = (self.chaos.clone(), Arc::clone(&self.inner));
        Ok(Box::new(Connection { server: Self { chaos, service: self.service, inner }, opened }))
    }
}

struct Connection {
    server: Unreliable<Inbox>,
    opened: Mail,
}

impl Connection {
    /// A server drops its connections when it renumbers a folder.
    async fn messages(&self, name: &str) -> Result<Vec<(Date, Bytes)>, Fault> {
        let Mail { uid_validity, messages } = self.server.look(name).await?;
        let is_open = uid_validity == self.opened.uid_validity;
        is_open.then_some(messages).ok_or_else(|| Fault::outage("The mail server hung up."))
    }
}

#[async_trait]
impl MailFolder for Connection {
    fn uid_validity(&self) -> u32 {
        self.opened.uid_validity
    }

    fn uid_next(&self) -> u32 {
        self.opened.messages.len() as u32 + 1
    }

    async fn uids(&mut self, first: u32, since: Option<Date>) -> Result<Vec<u32>, Fault> {
        let days = (1..).zip(self.messages("search mail").await?).map(|(uid, it)| (uid, it.0));
        Ok(days.filter(|(uid, day)| *uid >= first && Some(*day) >= since).map(|it| it.0).collect())
    }

    async fn fetch(&mut self, uid: u32) -> Result<FetchedMail, Fault> {
        Ok(FetchedMail::Whole(self.messages("fetch mail").await?.swap_remove(uid as usize - 1).1))
    }
}
