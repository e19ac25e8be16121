//! API keys. Only a hash is stored, and every request reads it, so revocation is immediate.

use std::collections::BTreeSet;
use std::str::FromStr;

use docket_books::{Actor, Books, Caller};
use docket_core::Fault;
use docket_core::ids::{ContentHash, hashed_key};
use docket_core::journal::{Journal, Query, State, Stream};
use docket_core::upload::{Person, Route};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use crate::input::Error;

const PREFIX: &str = "dk_";
const ID_DIGITS: usize = 16;

docket_core::identity!(
    /// Derived from the name, so that two live keys cannot share one. It is part of the key's text.
    KeyId
);

impl KeyId {
    fn named(name: &str) -> Self {
        Self(hashed_key(["key", name])[..ID_DIGITS].to_owned())
    }

    fn within(key: &str) -> Option<Self> {
        let (id, _secret) = key.strip_prefix(PREFIX)?.split_once('_')?;
        let is_id = id.len() == ID_DIGITS && id.bytes().all(|digit| digit.is_ascii_hexdigit());
        is_id.then(|| Self::new(id))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Events,
    Notifications,
    Documents,
    Claims,
    Runs,
    /// Reading every record and its file, and seeing what other keys have sent.
    Books,
    Decide,
}

impl Scope {
    /// What a key gets when no scope is named. It reaches the books only if that is asked for.
    pub const USUAL: [Self; 5] =
        [Self::Events, Self::Notifications, Self::Documents, Self::Claims, Self::Runs];

    fn all() -> impl Iterator<Item = Self> {
        Self::USUAL.into_iter().chain([Self::Books, Self::Decide])
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Events => "events",
            Self::Notifications => "notifications",
            Self::Documents => "documents",
            Self::Claims => "claims",
            Self::Runs => "runs",
            Self::Books => "books",
            Self::Decide => "decide",
        }
    }
}

impl FromStr for Scope {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::all().find(|it| it.as_str().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| {
            format!("the scopes are {}", Vec::from_iter(Self::all().map(Self::as_str)).join(", "))
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum KeyEvent {
    Created { name: String, hash: ContentHash, scopes: BTreeSet<Scope>, strict: bool },
    Revoked,
}

/// The stream of one key name.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApiKey {
    /// Absent once it is revoked. The key is 128 random bits, so a fast hash is enough.
    hash: Option<ContentHash>,
    info: KeyInfo,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyInfo {
    pub name: String,
    pub scopes: BTreeSet<Scope>,
    /// A known reference with another body is refused instead of replayed.
    pub strict: bool,
    pub created_at: Timestamp,
    pub revoked_at: Option<Timestamp>,
}

impl Stream for ApiKey {
    const KIND: &'static str = "key";
    type Id = KeyId;
    type Event = KeyEvent;

    fn apply(&mut self, at: Timestamp, event: &KeyEvent) {
        match event.clone() {
            KeyEvent::Created { name, hash, scopes, strict } => {
                self.hash = Some(hash);
                self.info = KeyInfo { name, scopes, strict, created_at: at, revoked_at: None };
            }
            KeyEvent::Revoked => (self.hash, self.info.revoked_at) = (None, Some(at)),
        }
    }
}

impl ApiKey {
    fn credential(self) -> Option<Credential> {
        Some(Credential { id: hashed_key(["credential", &self.hash?.to_string()]), key: self.info })
    }
}

/// Who is calling.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Credential {
    /// Scopes references. A new key under an old name has a new one.
    pub id: String,
    pub key: KeyInfo,
}

impl Credential {
    pub fn person(&self) -> Person {
        Person::new(Route::Api, &self.key.name)
    }

    /// Whose notifications and runs it sees: its own, or with the scope `books` everyone's, since
    /// those of Docket's own events tell of the books.
    pub fn confined_to(&self) -> Option<Person> {
        (!self.key.scopes.contains(&Scope::Books)).then(|| self.person())
    }

    /// For reading: every record with the scope `books`, and otherwise the key's own.
    pub fn reader(&self, books: &Books) -> Result<Actor, docket_books::Error> {
        self.actor(books, false)
    }

    pub fn decider(&self, books: &Books) -> Result<Actor, docket_books::Error> {
        self.actor(books, self.key.scopes.contains(&Scope::Decide))
    }

    fn actor(&self, books: &Books, decides: bool) -> Result<Actor, docket_books::Error> {
        let reads_all = self.key.scopes.contains(&Scope::Books);
        Ok(books.actor(Caller::Key { person: self.person(), reads_all, decides })?)
    }
}

#[derive(Clone)]
pub struct ApiKeys(Journal);

impl ApiKeys {
    pub fn new(journal: Journal) -> Self {
        Self(journal)
    }

    /// Returns the key's text, which cannot be had again. No scopes means [`Scope::USUAL`].
    pub async fn create(
        &self,
        name: &str,
        scopes: &[Scope],
        strict: bool,
    ) -> Result<String, Error> {
        let name = name.trim();
        if !(1..=64).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(Error::invalid("name", "A key's name is one line of 1 to 64 characters."));
        }
        let id = KeyId::named(name);
        let text = format!("{PREFIX}{id}_{}", self.0.token());
        let created = KeyEvent::Created {
            name: name.to_owned(),
            hash: ContentHash::of(text.as_bytes()),
            scopes: if scopes.is_empty() { &Scope::USUAL } else { scopes }
                .iter()
                .copied()
                .collect(),
            strict,
        };
        let if_free = |seen: &State<ApiKey>| match seen.facts.hash {
            None => (vec![created.clone()], true),
            Some(_) => (Vec::new(), false),
        };
        match self.0.open(&id, if_free).await? {
            (_, true) => Ok(text),
            (_, false) => Err(Error::invalid(
                "name",
                format!("A key named \"{name}\" exists. Choose another name, or revoke it first."),
            )),
        }
    }

    /// Oldest first, revoked ones included.
    pub async fn list(&self) -> Result<Vec<KeyInfo>, Fault> {
        let keys = self.0.list_all::<ApiKey>(Query::all::<ApiKey>()).await?;
        Ok(keys.into_iter().map(|(_, state)| state.facts.info).collect())
    }

    /// Takes a key's name or its text. `None` if there never was such a key.
    pub async fn revoke(&self, name_or_key: &str) -> Result<Option<KeyInfo>, Fault> {
        let given = name_or_key.trim();
        let by_text = KeyId::within(given);
        let id = by_text.clone().unwrap_or_else(|| KeyId::named(given));
        // An old key's text must not revoke its successor.
        let is_meant = |key: &ApiKey| {
            by_text.is_none() || key.hash.is_none_or(|it| it == ContentHash::of(given.as_bytes()))
        };
        let revoke = |seen: &State<ApiKey>| {
            let is_meant = seen.exists() && is_meant(&seen.facts);
            let is_due = is_meant && seen.facts.hash.is_some();
            (is_due.then_some(KeyEvent::Revoked).into_iter().collect(), is_meant)
        };
        let (state, is_meant) = self.0.update(&id, revoke).await?;
        Ok(is_meant.then_some(state.facts.info))
    }

    /// Writes nothing.
    pub async fn authenticate(&self, text: &str) -> Result<Option<Credential>, Fault> {
        let Some(id) = KeyId::within(text) else { return Ok(None) };
        let (key, given) =
            (self.0.load::<ApiKey>(&id).await?.facts, ContentHash::of(text.as_bytes()));
        let is_its = key.hash.is_some_and(|hash| hash.as_bytes().ct_eq(given.as_bytes()).into());
        Ok(key.credential().filter(|_| is_its))
    }

    /// That of the live key with this name, if there is one.
    pub(crate) async fn credential_of(&self, name: &str) -> Result<Option<Credential>, Fault> {
        Ok(self.0.load::<ApiKey>(&KeyId::named(name)).await?.facts.credential())
    }
}
