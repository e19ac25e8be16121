//! What the receiving server found out about a sender, from `Authentication-Results` (RFC 8601).

const METHODS: [&str; 3] = ["dmarc", "dkim", "spf"];

/// One method's result, and the domain that it is about.
struct MethodResult<'a> {
    method: &'a str,
    result: &'a str,
    domain: Option<&'a str>,
}

/// Whether the mail was checked, and nothing showed that it is from this domain. A pass counts only
/// in the topmost header with a finding, since the sender may have written those below it. A DMARC
/// failure counts anywhere, since some servers write one header for each check.
pub fn fails<'a>(headers: impl Iterator<Item = &'a str>, from_domain: &str) -> bool {
    let headers: Vec<_> = headers.map(bare).collect();
    let findings: Vec<Vec<_>> =
        headers.iter().map(|it| it.split(';').filter_map(finding).collect()).collect();
    let vouches = |it: &MethodResult<'_>| {
        it.result == "pass"
            && it.domain.map_or(it.method == "dmarc", |it| are_aligned(it, from_domain))
    };
    findings.iter().flatten().any(|it| (it.method, it.result) == ("dmarc", "fail"))
        || findings.iter().find(|it| !it.is_empty()).is_some_and(|top| !top.iter().any(vouches))
}

fn finding(text: &str) -> Option<MethodResult<'_>> {
    let mut pairs = text.split_whitespace().filter_map(|word| word.split_once('='));
    let (method, result) = pairs.next().filter(|(method, _)| METHODS.contains(method))?;
    let names_it =
        |name: &str| matches!(name, "header.from" | "header.d" | "header.i" | "smtp.mailfrom");
    let domain = pairs.find(|(name, _)| names_it(name)).and_then(|(_, it)| it.rsplit('@').next());
    Some(MethodResult { method, result, domain })
}

fn are_aligned(one: &str, other: &str) -> bool {
    is_within(one, other) || is_within(other, one)
}

pub fn is_within(domain: &str, parent: &str) -> bool {
    parent.contains('.')
        && domain.strip_suffix(parent).is_some_and(|it| it.is_empty() || it.ends_with('.'))
}

/// In lowercase, and without comments and quoted text, in which the sender has a say.
fn bare(header: &str) -> String {
    let (mut text, mut depth, mut is_quoted) = (String::new(), 0u32, false);
    let mut chars = header.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '"' if depth == 0 => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ if depth == 0 => text.push(c.to_ascii_lowercase()),
            _ => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pass_for_the_senders_own_domain_in_the_topmost_findings_counts() {
        let cases: [(&[&str], bool); 11] = [
            (&[], false),
            (&["mx.test; spf=pass smtp.mailfrom=acme.example", "mx.test; dmarc=fail"], true),
            (&["mx.test; dmarc=pass (p=NONE) header.from=acme.example"], false),
            (
                &[
                    "mx.test; spf=softfail smtp.mailfrom=a@x.example;\r\n dkim=pass header.i=@mail.acme.example",
                ],
                false,
            ),
            (
                &[
                    "spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=acme.example; dmarc=bestguesspass",
                ],
                false,
            ),
            (&["mx.test; arc=none", "mx.test; DMARC=FAIL"], true),
            (&["mx.test; dmarc=fail", "mx.test; dmarc=pass"], true),
            (&["mx.test; spf=pass smtp.mailfrom=notacme.example; dmarc=none"], true),
            (
                &["mx.test; spf=none (x; dmarc=pass ) smtp.mailfrom=\"; dmarc=pass \"@x.example"],
                true,
            ),
            (&["mx.test; dmarc=pass header.from=x.example"], true),
            (&["mx.test; spf=pass smtp.mailfrom=acme.example; dmarc=fail"], true),
        ];
        for (headers, wanted) in cases {
            assert_eq!(fails(headers.iter().copied(), "acme.example"), wanted, "{headers:?}");
        }
    }
}
