//! The console's one-time links, and the sessions that they start. Only hashes are stored.

use docket_core::Fault;
use docket_core::decision::Cause;
use docket_core::ids::ContentHash;
use docket_core::journal::{State, Stream};
use docket_core::upload::Person;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Actor, Books, Caller, Error};

pub const LINK_TIME: SignedDuration = SignedDuration::from_mins(5);
pub const SESSION_TIME: SignedDuration = SignedDuration::from_hours(12);

docket_core::identity!(PassId);
docket_core::identity!(RevocationsId);

/// A link or a session.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Pass {
    /// Absent once the link is spent, or the session is signed out.
    grant: Option<SignInGrant>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SignInGrant {
    caller: Caller,
    expires: Timestamp,
    /// How many revocations there had been. The next one ends it.
    revocations: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum PassEvent {
    Issued { grant: SignInGrant },
    Ended,
}

impl Stream for Pass {
    const KIND: &'static str = "console-pass";
    type Id = PassId;
    type Event = PassEvent;

    fn apply(&mut self, _: Timestamp, event: &PassEvent) {
        self.grant = match event {
            PassEvent::Issued { grant } => Some(grant.clone()),
            PassEvent::Ended => None,
        };
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Revocations {
    count: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum RevocationEvent {
    Revoked { by: Person },
}

impl Stream for Revocations {
    const KIND: &'static str = "console-revocations";
    type Id = RevocationsId;
    type Event = RevocationEvent;

    fn apply(&mut self, _: Timestamp, _: &RevocationEvent) {
        self.count += 1;
    }
}

impl Revocations {
    fn id() -> RevocationsId {
        RevocationsId::new("books")
    }
}

/// It is part of a pass's id, so that a link's token is no session's.
#[derive(Clone, Copy)]
enum Purpose {
    Link,
    Session,
}

impl Purpose {
    fn id(self, token: &str) -> PassId {
        let hash = ContentHash::of(token.as_bytes());
        PassId::new(match self {
            Self::Link => format!("link/{hash}"),
            Self::Session => format!("session/{hash}"),
        })
    }
}

impl Books {
    /// `console` is the address of the server or the function. The token is in the fragment, which
    /// a browser sends to no server.
    pub async fn sign_in_link(&self, caller: Caller, console: &str) -> Result<String, Error> {
        self.actor(caller.clone())?;
        let origin = console_origin(console)?;
        let expires = self.journal().now() + LINK_TIME;
        let grant = SignInGrant { caller, expires, revocations: self.revocations().await? };
        Ok(format!("{origin}/console/sign-in#{}", self.issue(Purpose::Link, grant).await?))
    }

    /// Spends the link's token, and returns a session's.
    pub async fn sign_in(&self, token: &str) -> Result<String, Error> {
        let reason = "That link has been used, has expired or was revoked. Ask for a new one.";
        let id = Purpose::Link.id(token);
        match self.grant(&id).await? {
            Some(grant) if self.end(&id).await? => {
                let grant = SignInGrant { expires: self.journal().now() + SESSION_TIME, ..grant };
                Ok(self.issue(Purpose::Session, grant).await?)
            }
            _ => Err(Cause::Forbidden.because(reason).into()),
        }
    }

    /// With the rights that today's settings give them.
    pub async fn signed_in(&self, session: &str) -> Result<Option<Actor>, Fault> {
        let grant = self.grant(&Purpose::Session.id(session)).await?;
        Ok(grant.and_then(|grant| self.actor(grant.caller).ok()))
    }

    pub async fn sign_out(&self, session: &str) -> Result<(), Fault> {
        self.end(&Purpose::Session.id(session)).await.map(drop)
    }

    /// Ends every link and every session.
    pub async fn sign_everyone_out(&self, actor: &Actor) -> Result<(), Error> {
        actor.ensure_reviewer()?;
        let revoke =
            |_: &State<Revocations>| Some(RevocationEvent::Revoked { by: actor.person().clone() });
        self.journal().append_if(&Revocations::id(), revoke).await?;
        Ok(())
    }

    async fn revocations(&self) -> Result<u32, Fault> {
        Ok(self.journal().load::<Revocations>(&Revocations::id()).await?.facts.count)
    }

    async fn issue(&self, purpose: Purpose, grant: SignInGrant) -> Result<String, Fault> {
        let token = format!("{}{}", self.journal().token(), self.journal().token());
        self.journal().create::<Pass>(&purpose.id(&token), &[PassEvent::Issued { grant }]).await?;
        Ok(token)
    }

    async fn grant(&self, id: &PassId) -> Result<Option<SignInGrant>, Fault> {
        let (pass, revocations) =
            futures::try_join!(self.journal().load::<Pass>(id), self.revocations())?;
        let now = self.journal().now();
        Ok(pass.facts.grant.filter(|it| now < it.expires && it.revocations == revocations))
    }

    /// True for only one of those who race to end it.
    async fn end(&self, id: &PassId) -> Result<bool, Fault> {
        let end = |state: &State<Pass>| state.facts.grant.as_ref().map(|_| PassEvent::Ended);
        Ok(self.journal().append_if(id, end).await?.1)
    }
}

/// Whether a host, with or without a port, can only be this machine.
pub fn is_loopback(authority: &str) -> bool {
    authority.parse::<http::uri::Authority>().is_ok_and(|authority| {
        let host = authority.host().trim_matches(['[', ']']);
        host.rsplit('.').next() == Some("localhost")
            || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback())
    })
}

/// `https://books.example`, from an address that may end in `/` or `/console`.
pub fn console_origin(address: &str) -> Result<String, Fault> {
    let address = address.trim().trim_end_matches('/').to_ascii_lowercase();
    let origin = address.strip_suffix("/console").unwrap_or(&address);
    let is_host = |it: &str| !it.contains('@') && it.parse::<http::uri::Authority>().is_ok();
    match origin.split_once("://") {
        Some(("https", host)) if is_host(host) => Ok(origin.to_owned()),
        Some(("http", host)) if is_host(host) && is_loopback(host) => Ok(origin.to_owned()),
        _ => Err(Fault::misconfigured(
            "The console's address is https://HOST, or on this machine http://127.0.0.1:PORT, \
             with no path. Correct --url or DOCKET_CONSOLE_URL.",
        )),
    }
}
