//! IMAP over verified TLS. `EXAMINE` and `BODY.PEEK` leave every flag as it is.

use std::sync::Arc;
use std::time::Duration;

use async_imap::error::Error;
use async_imap::imap_proto::{AttributeValue, MailboxDatum, Response, Status};
use async_imap::{Authenticator, Client, Session};
use async_trait::async_trait;
use bytes::Bytes;
use docket_core::Fault;
use docket_core::media::FILE_BYTES_MAX;
use docket_core::ports::{ExposeSecret, Http, SecretName, Secrets};
use jiff::civil::Date;
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::address::Address;
use crate::credentials::Login;
use crate::message::HEADERS_BYTES_MAX;
use crate::server::{FetchedMail, MailFolder, MailServer};

/// For signing in, and for any command but the one that brings a whole message.
pub const COMMAND_TIME: Duration = Duration::from_secs(20);
pub const MESSAGE_TIME: Duration = Duration::from_secs(90);

type TlsConnection = TlsStream<TcpStream>;

pub struct Imap {
    pub secrets: Arc<dyn Secrets>,
    /// For OAuth's tokens.
    pub http: Arc<dyn Http>,
}

#[async_trait]
impl MailServer for Imap {
    async fn open(&self, address: &Address) -> Result<Box<dyn MailFolder>, Fault> {
        let missing = "The mailbox has no password. Run `docket setup mailbox`, or set DOCKET_MAILBOX_PASSWORD.";
        let secret = self.secrets.get(SecretName::MailboxPassword).await?;
        let secret = secret.ok_or_else(|| Fault::misconfigured(missing))?;
        let login = Login::from_secret(secret, self.http.as_ref()).await?;
        let opening = async {
            examine(sign_in(connect(address).await?, address, login).await?, address).await
        };
        Ok(Box::new(timeout(COMMAND_TIME, opening).await.map_err(|_| too_slow())??))
    }
}

async fn connect(Address { host, port, .. }: &Address) -> Result<TlsConnection, Fault> {
    let untrusted = |cause: &dyn std::fmt::Display| {
        Fault::misconfigured(format!(
            "There is no trusted TLS connection to {host} ({cause}). Check the host and the port. \
             For a private authority, set SSL_CERT_FILE."
        ))
    };
    #[expect(deprecated, reason = "Docket's TLS is on ring everywhere")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(BuilderVerifierExt::with_platform_verifier)
        .map_err(|error| untrusted(&error))?;
    let name = ServerName::try_from(host.clone()).map_err(|error| untrusted(&error))?;
    let unreachable = |error| {
        Fault::outage(format!(
            "{host} cannot be reached on port {port} ({error}). Check DOCKET_MAILBOX."
        ))
    };
    let socket = TcpStream::connect((host.as_str(), *port)).await.map_err(unreachable)?;
    let connector = TlsConnector::from(Arc::new(config.with_no_client_auth()));
    connector.connect(name, socket).await.map_err(|error| match error.kind() {
        std::io::ErrorKind::InvalidData => untrusted(&error),
        _ => unreachable(error),
    })
}

/// Answers the first challenge. A second one tells of a refusal, and takes an empty answer.
struct XOAuth2(String);

impl Authenticator for XOAuth2 {
    type Response = String;

    fn process(&mut self, _challenge: &[u8]) -> String {
        std::mem::take(&mut self.0)
    }
}

async fn sign_in(
    stream: TlsConnection,
    Address { user, host, .. }: &Address,
    login: Login,
) -> Result<Session<TlsConnection>, Fault> {
    let mut client = Client::new(stream);
    client.read_response().await.ok().flatten().ok_or_else(broke_off)?;
    let session = match login {
        Login::Password(password) => client.login(user, password.expose_secret()).await,
        Login::Token(token) => {
            let answer = format!("user={user}\x01auth=Bearer {}\x01\x01", token.expose_secret());
            client.authenticate("XOAUTH2", XOAuth2(answer)).await
        }
    };
    session.map_err(|(error, _)| match is_refusal(&error) {
        true => Fault::misconfigured(format!(
            "{host} refused the login of {user}. Make a new app password, and run `docket setup mailbox`."
        )),
        false => broke_off(),
    })
}

async fn examine(
    mut session: Session<TlsConnection>,
    address: &Address,
) -> Result<OpenFolder, Fault> {
    let found =
        session.examine(address.encoded_folder()).await.map_err(|error| {
            match is_refusal(&error) {
                true => Fault::misconfigured(format!(
                    "The mailbox has no folder \"{}\". Correct DOCKET_MAILBOX.",
                    address.folder
                )),
                false => broke_off(),
            }
        })?;
    let uid_validity = found.uid_validity.ok_or_else(broke_off)?;
    let mut folder = OpenFolder { session, uid_validity, uid_next: found.uid_next.unwrap_or(1) };
    if found.uid_next.is_none() {
        folder.uid_next =
            folder.uids(1, None).await?.last().map_or(1, |last| last.saturating_add(1));
    }
    Ok(folder)
}

/// `UNAVAILABLE` is a server's word for trouble of its own (RFC 5530).
fn is_refusal(error: &Error) -> bool {
    match error {
        Error::No(text) | Error::Bad(text) => !text.to_ascii_uppercase().contains("UNAVAILABLE"),
        other => matches!(other, Error::Validate(_)),
    }
}

/// The library's own errors can quote a message or a password, so none is passed on.
fn broke_off() -> Fault {
    Fault::outage("The mail server broke off, or turned a request down. Try again later.")
}

fn too_slow() -> Fault {
    Fault::outage("The mail server did not answer in time. Try again later.")
}

struct OpenFolder {
    session: Session<TlsConnection>,
    uid_validity: u32,
    uid_next: u32,
}

impl OpenFolder {
    /// The library's search and fetch take a refusal or a lost connection for an empty answer,
    /// which would move the cursor past mail. This fails unless the server says `OK`.
    async fn run(
        &mut self,
        command: String,
        time: Duration,
        mut on_response: impl FnMut(&Response<'_>) + Send,
    ) -> Result<(), Fault> {
        let exchange = async {
            let id = self.session.run_command(command).await.ok()?;
            loop {
                match self.session.read_response().await.ok()??.parsed() {
                    Response::Done { tag, status, .. } if *tag == id => {
                        return (*status == Status::Ok).then_some(());
                    }
                    other => on_response(other),
                }
            }
        };
        timeout(time, exchange).await.map_err(|_| too_slow())?.ok_or_else(broke_off)
    }

    /// The message's size and the part that `items` names, where the server gives them.
    async fn items(
        &mut self,
        uid: u32,
        items: &str,
        time: Duration,
    ) -> Result<(Option<u32>, Option<Bytes>), Fault> {
        let (mut size, mut bytes) = (None, None);
        let collect = |response: &Response<'_>| {
            let Response::Fetch(_, attributes) = response else { return };
            for attribute in
                attributes.iter().filter(|_| attributes.contains(&AttributeValue::Uid(uid)))
            {
                match attribute {
                    AttributeValue::Rfc822Size(given) => size = Some(*given),
                    AttributeValue::BodySection { data: Some(data), .. } => {
                        bytes = Some(Bytes::copy_from_slice(data))
                    }
                    _ => {}
                }
            }
        };
        self.run(format!("UID FETCH {uid} ({items})"), time, collect).await?;
        Ok((size, bytes))
    }
}

#[async_trait]
impl MailFolder for OpenFolder {
    fn uid_validity(&self) -> u32 {
        self.uid_validity
    }

    fn uid_next(&self) -> u32 {
        self.uid_next
    }

    async fn uids(&mut self, first: u32, since: Option<Date>) -> Result<Vec<u32>, Fault> {
        let since =
            since.map(|day| day.strftime(" SINCE %d-%b-%Y").to_string()).unwrap_or_default();
        let mut uids = Vec::<u32>::new();
        let collect = |response: &Response<'_>| {
            if let Response::MailboxData(MailboxDatum::Search(found)) = response {
                // `9:*` also finds the last message when its UID is 8.
                uids.extend(found.iter().filter(|uid| **uid >= first));
            }
        };
        self.run(format!("UID SEARCH UID {first}:*{since}"), COMMAND_TIME, collect).await?;
        uids.sort_unstable();
        uids.dedup();
        Ok(uids)
    }

    async fn fetch(&mut self, uid: u32) -> Result<FetchedMail, Fault> {
        let head = format!("RFC822.SIZE BODY.PEEK[HEADER]<0.{HEADERS_BYTES_MAX}>");
        let (Some(size), headers) = self.items(uid, &head, COMMAND_TIME).await? else {
            return Ok(FetchedMail::Gone);
        };
        if size as usize > FILE_BYTES_MAX {
            return Ok(FetchedMail::TooLarge { headers: headers.unwrap_or_default() });
        }
        // Some servers only estimate the size.
        let whole = format!("BODY.PEEK[]<0.{}>", FILE_BYTES_MAX + 1);
        self.items(uid, &whole, MESSAGE_TIME).await?.1.map(FetchedMail::Whole).ok_or_else(broke_off)
    }
}
