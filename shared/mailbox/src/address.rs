//! `imaps://USER@HOST[:PORT]/FOLDER`

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use docket_core::text::has_controls;
use percent_encoding::percent_decode_str;
use url::Url;

const ADDRESS_BYTES_MAX: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    pub user: String,
    pub host: String,
    pub port: u16,
    pub folder: String,
}

impl FromStr for Address {
    type Err = &'static str;

    /// No error quotes the text, which may hold a password.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shape = "write it like imaps://bills@example.com@imap.example.com/INBOX";
        let url = Url::parse(text).ok().filter(|_| text.len() <= ADDRESS_BYTES_MAX).ok_or(shape)?;
        if url.password().is_some() {
            return Err("leave the password out, and run `docket setup mailbox`");
        } else if url.scheme() != "imaps" {
            return Err("start it with imaps://, since Docket reads mail only over TLS");
        } else if url.query().or(url.fragment()).is_some() {
            return Err("write ? as %3F and # as %23");
        }
        let decoded = |part: &str| {
            let text = percent_decode_str(part).decode_utf8().ok();
            text.filter(|it| !it.is_empty() && !has_controls(it)).map(String::from).ok_or(shape)
        };
        let folder = match url.path().trim_matches('/') {
            name if name.is_empty() || name.eq_ignore_ascii_case("inbox") => "INBOX",
            name => name,
        };
        Ok(Self {
            user: decoded(url.username())?,
            host: url.host_str().ok_or(shape)?.trim_matches(['[', ']']).to_ascii_lowercase(),
            port: url.port().unwrap_or(993),
            folder: decoded(folder)?,
        })
    }
}

impl Address {
    /// In IMAP's modified UTF-7 (RFC 3501, section 5.1.3).
    pub(crate) fn encoded_folder(&self) -> String {
        let chars: Vec<_> = self.folder.chars().collect();
        let encode = |run: &[char]| match String::from_iter(run) {
            text if text.is_ascii() => text.replace('&', "&-"),
            text => {
                let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
                format!("&{}-", STANDARD_NO_PAD.encode(bytes).replace('/', ","))
            }
        };
        chars.chunk_by(|a, b| a.is_ascii() == b.is_ascii()).map(encode).collect()
    }
}

/// Stored keys are made from this. It leaves out the port, which names no other mailbox.
impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}@{}/{}", self.user, self.host, self.folder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_user_may_be_an_email_address_and_the_folder_any_name() {
        let address: Address =
            "imaps://ada@example.org@Mail.Example.org/R&D/Entwürfe".parse().unwrap();
        assert_eq!(address.to_string(), "ada@example.org@mail.example.org/R&D/Entwürfe");
        assert_eq!((address.port, address.encoded_folder().as_str()), (993, "R&-D/Entw&APw-rfe"));
    }

    #[test]
    fn anything_else_is_refused() {
        for text in
            ["imap://a@host", "imaps://host", "imaps://a:b@host", "imaps://a@host/x%0Ay", "host"]
        {
            assert!(text.parse::<Address>().is_err(), "{text}");
        }
    }
}
