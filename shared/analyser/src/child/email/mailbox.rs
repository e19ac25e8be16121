//! The emails in a mailbox (`.mbox`).
//!
//! `mail_parser`'s iterator splits at every line that starts with "From ", which would cut an email
//! in two wherever such a line in its text is not escaped.

use docket_core::media::Media;

const POSTMARK: &[u8] = b"From ";
const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
/// Enough to see that headers follow.
const HEAD_BYTES: usize = 4096;

/// The first `count_max` emails, each as it would be saved by itself. A single email is no mailbox.
pub fn emails(file: &[u8], count_max: usize) -> Option<Vec<Vec<u8>>> {
    let file = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file).trim_ascii_start();
    let mut lines = file.split_inclusive(|byte| *byte == b'\n');
    let first = lines.next().filter(|line| line.starts_with(POSTMARK))?;
    let (mut emails, mut email, mut at) = (Vec::new(), Vec::new(), first.len());
    for line in lines {
        at += line.len();
        if is_postmark(line, first, &file[at..]) {
            emails.push(without_separator(std::mem::take(&mut email)));
            if emails.len() == count_max {
                return Some(emails);
            }
        } else {
            email.extend_from_slice(unescaped(line));
        }
    }
    emails.push(without_separator(email));
    (emails.len() > 1).then_some(emails)
}

/// "From sam@example.com Wed Mar  4 10:00:00 2026". Any other form needs an email's headers after it.
fn is_postmark(line: &[u8], first: &[u8], rest: &[u8]) -> bool {
    if !line.starts_with(POSTMARK) {
        return false;
    }
    let (line, first) = (String::from_utf8_lossy(line), String::from_utf8_lossy(first));
    let words: Vec<&str> = line.split_whitespace().skip(1).collect();
    let is_time = |word: &str| word.contains(':') && word.starts_with(|c: char| c.is_ascii_digit());
    let is_stamped = words.windows(4).skip(1).any(|words| {
        matches!(words, [weekday, _, day, time]
            if WEEKDAYS.contains(weekday) && day.parse::<u8>().is_ok() && is_time(time))
    });
    let sender = words.first().copied();
    let is_like_one = sender == first.split_whitespace().nth(1)
        || (sender.is_some_and(|it| it.contains('@')) && words.iter().any(|word| is_time(word)));
    let head = &rest[..rest.len().min(HEAD_BYTES)];
    (is_stamped && starts_with_header(head)) || (is_like_one && Media::of(head) == Ok(Media::Email))
}

fn starts_with_header(text: &[u8]) -> bool {
    let name = text.iter().take_while(|byte| byte.is_ascii_graphic() && **byte != b':').count();
    name > 0 && text.get(name) == Some(&b':')
}

fn unescaped(line: &[u8]) -> &[u8] {
    let marks = line.iter().take_while(|byte| **byte == b'>').count();
    if marks > 0 && line[marks..].starts_with(POSTMARK) { &line[1..] } else { line }
}

/// The blank line after each email is the mailbox's.
fn without_separator(mut email: Vec<u8>) -> Vec<u8> {
    let ending = [&b"\n\r\n"[..], b"\n\n"].into_iter().find(|ending| email.ends_with(ending));
    email.truncate(email.len() - ending.map_or(0, |ending| ending.len() - 1));
    email
}
