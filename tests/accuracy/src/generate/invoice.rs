//! A full page: an invoice, a receipt, a credit note, or something that only looks like one.

use jiff::ToSpan;

use super::summary;
use super::typist::{BODY_SIZE, Typist};
use crate::document::Label;

const LEFT: f32 = 40.0;
const RIGHT: f32 = 340.0;

struct Party {
    name: String,
    address: Vec<String>,
    contact: Vec<String>,
}

fn party(typist: &mut Typist, country: &str, contact_chance: f32) -> Party {
    let mut name =
        if typist.chance(0.08) { typist.phrase("person") } else { typist.phrase("name") };
    let domain = name.replace([' ', '&'], "").to_lowercase();
    if typist.chance(0.7) {
        name = format!("{name} {}", typist.phrase_in(country, "form"));
    }
    let address = typist.phrase_in(country, "address");
    let address = address.split(" / ").map(str::to_owned).collect();
    let contact = [
        typist.phrase_in(country, "contact"),
        format!("www.{domain}.com"),
        format!("info@{domain}.com"),
    ];
    let contact =
        (1..).zip(contact).filter(|(rarity, _)| typist.chance(contact_chance / *rarity as f32));
    Party { name, address, contact: contact.map(|(_, line)| line).collect() }
}

fn block(typist: &mut Typist, left: f32, heading: Option<&str>, size: f32, party: &Party) {
    if let Some(heading) = heading {
        let heading = typist.phrase(heading);
        typist.line(left, BODY_SIZE, &heading);
    }
    typist.line(left, size, &party.name);
    if heading != Some("seller") && typist.chance(0.06) {
        let line = typist.phrase(if heading.is_some() { "person" } else { "slogan" });
        typist.line(left, BODY_SIZE, &line);
    }
    party.address.iter().chain(&party.contact).for_each(|line| typist.line(left, BODY_SIZE, line));
}

pub fn write(typist: &mut Typist, label: &mut Label) {
    let (title, kind) = match typist.below(100) {
        0..15 => ("other", "other"),
        15..22 => ("credit note", "credit_note"),
        22..25 => ("refund", "credit_note"),
        25..35 => ("receipt", "receipt"),
        _ => ("invoice", "invoice"),
    };
    label.kind = Some(kind.to_owned());
    let mut seller = party(typist, typist.country, 0.65);
    let abroad = if typist.chance(0.12) { typist.any_country() } else { typist.country };
    let mut buyer = party(typist, abroad, 0.08);
    label.vendor = Some(seller.name.clone());
    // Across borders, a bill is often in dollars or euros.
    if typist.chance(if abroad == typist.country { 0.04 } else { 0.4 }) {
        let (code, sign) = [("USD", "$"), ("USD", "USD "), ("EUR", "€"), ("EUR", "EUR ")]
            [typist.below(4) as usize];
        if sign != "$" || abroad != typist.country {
            (label.currency, typist.money_marks) =
                (Some(code.to_owned()), (sign.to_owned(), String::new()));
        }
    }
    let is_bare = typist.chance(0.15);
    if is_bare {
        (seller.address, seller.contact, buyer.address) = Default::default();
    }
    if typist.chance(0.04) {
        forwarding(typist, &seller);
    }
    let has_title = kind != "invoice" || typist.chance(0.85);
    let mut title_text = if has_title { typist.phrase(title) } else { String::new() };
    if has_title && typist.chance(0.2) {
        title_text += &format!(" {}", 100 + typist.below(900));
    }
    let title_size = if typist.chance(0.4) { BODY_SIZE } else { 13.0 + typist.below(10) as f32 };
    let title_spot = typist.below(3);
    match title_spot {
        0 => typist.line(LEFT, title_size, &title_text),
        1 => typist.put(480.0, title_size, &title_text),
        _ => {}
    }
    let is_in_footer = if is_bare && typist.chance(0.6) {
        typist.line(LEFT, BODY_SIZE, &seller.name);
        false
    } else if typist.chance(0.06) {
        marketplace(typist, &seller, &buyer);
        false
    } else {
        parties(typist, &seller, &buyer)
    };
    if title_spot == 2 {
        typist.line(LEFT, title_size, &title_text);
    }
    let quotes_invoice = ["statement", "reminder", "mahnung"]
        .iter()
        .any(|it| title_text.to_lowercase().contains(it));
    facts(typist, label, quotes_invoice);
    summary::write(typist, label, title);
    typist.y += 20.0;
    if typist.chance(0.5) {
        let thanks = typist.phrase("thanks");
        typist.line(LEFT, BODY_SIZE, &thanks);
    }
    if is_in_footer || typist.chance(0.2) {
        footer(typist, &seller);
    }
    if !is_in_footer && typist.chance(0.04) {
        let office = party(typist, typist.country, 0.0);
        block(typist, LEFT, Some("payee"), BODY_SIZE, &office);
    }
    if typist.chance(0.1) {
        let maker = typist.phrase("maker");
        typist.line(LEFT, 8.0, &maker);
    }
}

/// A colleague's note with their signature, or the quoted header of the email that brought the bill.
fn forwarding(typist: &mut Typist, seller: &Party) {
    let colleague = party(typist, typist.country, 0.7);
    if typist.chance(0.5) {
        ["Please book this one.", "Kind regards"]
            .iter()
            .for_each(|it| typist.line(LEFT, BODY_SIZE, it));
        block(typist, LEFT, None, BODY_SIZE, &colleague);
    } else {
        let sender = if typist.chance(0.7) { &seller.name } else { &colleague.name };
        for line in [
            &format!("From: {sender} <a@example.com>"),
            "Date: 1 May 2020 09:12",
            "Subject: Documents",
        ] {
            typist.line(LEFT, BODY_SIZE, line);
        }
    }
    typist.y += 30.0;
}

/// The page is a platform's, and only a phrase names who sold the goods.
fn marketplace(typist: &mut Typist, seller: &Party, buyer: &Party) {
    let platform = party(typist, typist.country, 0.5);
    let size = BODY_SIZE + typist.below(8) as f32;
    if typist.chance(0.5) {
        block(typist, LEFT, None, size, &platform);
    } else {
        typist.line(LEFT, size, &format!("{}.com", platform.name.replace(' ', "").to_lowercase()));
    }
    typist.y += 16.0;
    let top = typist.y;
    let sold_by = typist.phrase("sold by");
    typist.put(RIGHT, BODY_SIZE, &format!("{sold_by} {}", seller.name));
    typist.y = top;
    block(typist, LEFT, None, BODY_SIZE, buyer);
    typist.y += 16.0;
}

/// Gives whether the seller is left to the footer.
fn parties(typist: &mut Typist, seller: &Party, buyer: &Party) -> bool {
    let size = if typist.chance(0.5) { BODY_SIZE } else { 12.0 + typist.below(8) as f32 };
    let heading = typist.chance(0.6).then_some("buyer");
    let top = typist.y;
    let style = typist.below(20);
    match style {
        0..10 => {
            let left = if typist.chance(0.8) { LEFT } else { RIGHT };
            block(typist, left, None, size, seller);
            typist.y += 16.0;
        }
        10..15 => {
            let is_headed = style < 12;
            let heading = if is_headed { Some("buyer") } else { heading };
            let (ours, theirs) =
                if typist.chance(if is_headed || seller.contact.is_empty() { 0.8 } else { 0.5 }) {
                    (LEFT, RIGHT)
                } else {
                    (RIGHT, LEFT)
                };
            block(typist, ours, is_headed.then_some("seller"), BODY_SIZE, seller);
            let bottom = std::mem::replace(&mut typist.y, top);
            block(typist, theirs, heading, BODY_SIZE, buyer);
            typist.y = typist.y.max(bottom) + 16.0;
            return false;
        }
        15..18 => {
            typist.line(LEFT, 8.0, &[seller.name.clone(), seller.address.join(" · ")].join(" · "));
            typist.y += 10.0;
        }
        _ => {}
    }
    if style >= 15 || typist.chance(0.85) {
        block(typist, LEFT, heading.filter(|_| !(15..18).contains(&style)), BODY_SIZE, buyer);
    }
    typist.y += 16.0;
    // Sometimes only a logo names the seller.
    style >= 18 && typist.chance(0.93)
}

fn footer(typist: &mut Typist, seller: &Party) {
    let contact = typist.phrase("contact");
    match typist.below(5) {
        0 => typist.line(LEFT, 8.0, &format!("© 2020 {}. All rights reserved.", seller.name)),
        1 => typist.line(LEFT, 8.0, &format!("Make checks payable to {}", seller.name)),
        2 => {
            typist.put(RIGHT, 8.0, &contact);
            block(typist, LEFT, None, BODY_SIZE, seller);
        }
        _ => typist.line(
            LEFT,
            8.0,
            &format!("{}, {} · {contact}", seller.name, seller.address.join(", ")),
        ),
    }
}

/// The number and the dates, each beside its label or under it.
fn facts(typist: &mut Typist, label: &Label, quotes_invoice: bool) {
    let Some(date) = label.date else { return };
    let number = match label.kind.as_deref() {
        Some("invoice") => typist.label("number"),
        // A statement or a reminder quotes an invoice's number.
        Some("other") if quotes_invoice => typist.label("number"),
        Some("credit_note") => {
            let key = if typist.chance(0.3) { "number" } else { "credit number" };
            typist.label(key)
        }
        _ => "No.".to_owned(),
    };
    let issued = if typist.chance(0.12) { String::new() } else { typist.label("issued") };
    let mut facts =
        vec![(number, format!("A-{}", typist.below(9000))), (issued, typist.date(date))];
    // A bill may show its due date and no date of its own.
    if typist.chance(0.02) {
        facts.pop();
    }
    if label.kind.as_deref() == Some("invoice") && typist.chance(0.5) {
        let due = date.saturating_add([7, 14, 30, 30, 21][typist.below(5) as usize].days());
        facts.push((typist.label("due date"), typist.date(due)));
    }
    if typist.chance(0.3) {
        let earlier = date.saturating_sub(typist.below(20).days());
        let at = typist.below(facts.len() as i64 + 1) as usize;
        facts.insert(at, (typist.label("related"), typist.date(earlier)));
    }
    if typist.chance(0.3) {
        facts.push((typist.phrase("reference"), typist.below(90000).to_string()));
    }
    if typist.chance(0.2) {
        let columns = || facts.iter().zip((0..).map(|at| LEFT + 110.0 * at as f32));
        typist.row(&columns().map(|(it, left)| (left, it.0.as_str())).collect::<Vec<_>>());
        typist.row(&columns().map(|(it, left)| (left, it.1.as_str())).collect::<Vec<_>>());
    } else {
        let left = if typist.chance(0.5) { LEFT } else { RIGHT };
        facts.iter().for_each(|(name, value)| typist.row(&[(left, name), (left + 110.0, value)]));
    }
    typist.y += 16.0;
}
