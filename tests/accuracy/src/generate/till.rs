//! A till's slip.

use rust_decimal::{Decimal, dec};

use super::summary::share;
use super::typist::{BODY_SIZE, Typist};
use crate::document::Label;

const LEFT: f32 = 10.0;
const AMOUNTS: f32 = 170.0;

fn centred(typist: &mut Typist, size: f32, text: &str) {
    typist.line(110.0 - text.chars().count() as f32 * size / 4.0, size, text);
}

fn sometimes(typist: &mut Typist, chance: f32, key: &str) {
    if typist.chance(chance) {
        let text = typist.phrase(key);
        text.split(" / ").for_each(|line| centred(typist, BODY_SIZE, line));
    }
}

fn row(typist: &mut Typist, name: &str, amount: Decimal) {
    let amount = typist.money(amount);
    typist.row(&[(LEFT, name), (AMOUNTS, &amount)]);
}

fn sum(typist: &mut Typist, key: &str, amount: Decimal) {
    let name = typist.label(key);
    row(typist, &name, amount);
}

pub fn write(typist: &mut Typist, label: &mut Label) {
    let is_refund = typist.chance(0.08);
    label.kind = Some(if is_refund { "credit_note" } else { "receipt" }.to_owned());
    if typist.chance(0.4) {
        typist.money_marks = Default::default();
    }
    heading(typist, label);
    let has_minus = is_refund && typist.chance(0.5);
    if is_refund {
        sometimes(typist, if has_minus { 0.6 } else { 1.0 }, "refund");
    } else {
        sometimes(typist, 0.2, "receipt");
    }
    sometimes(typist, 0.5, "staff");
    let date = label.date.map(|date| typist.date(date)).unwrap_or_default();
    let time = format!(" {}:{}", 10 + typist.below(12), 10 + typist.below(50));
    let moment = date + if typist.chance(0.8) { &time } else { "" };
    let is_dated_first = typist.chance(0.6);
    if is_dated_first {
        typist.line(LEFT, BODY_SIZE, &moment);
    }
    amounts(typist, label, if has_minus { dec!(-1) } else { dec!(1) });
    if !is_dated_first {
        typist.line(LEFT, BODY_SIZE, &moment);
    }
    sometimes(typist, 0.5, "thanks");
    sometimes(typist, 0.1, "maker");
}

fn heading(typist: &mut Typist, label: &mut Label) {
    let mut name = typist.phrase("shop");
    if typist.chance(0.2) {
        name = format!("{name} {}", typist.phrase("form"));
    }
    if typist.chance(0.5) {
        name = name.to_uppercase();
    }
    sometimes(typist, 0.06, "welcome");
    sometimes(typist, 0.08, "slogan");
    let size = if typist.chance(0.5) { BODY_SIZE } else { 12.0 + typist.below(8) as f32 };
    match name.rsplit_once(' ').filter(|_| typist.chance(0.15)) {
        Some((first, last)) => [first, last].iter().for_each(|line| centred(typist, size, line)),
        // Only a logo names the shop.
        None if typist.chance(0.02) => {}
        None => centred(typist, size, &name),
    }
    label.vendor = Some(name);
    sometimes(typist, 0.1, "slogan");
    sometimes(typist, 0.95, "address");
    sometimes(typist, 0.5, "contact");
}

fn amounts(typist: &mut Typist, label: &mut Label, sign: Decimal) {
    let mut total = Decimal::ZERO;
    for _ in 0..=typist.below(4) {
        let (name, price) =
            (typist.phrase("good"), Decimal::new(10 * (10 + typist.below(200)), 2) * sign);
        row(typist, &name, price);
        total += price;
    }
    let percent = typist.tax_percent;
    let is_added = matches!(typist.country, "US" | "CA" | "IN");
    if is_added {
        let tax = share(total, percent);
        sum(typist, "subtotal", total);
        sum(typist, "tax", tax);
        (total, label.tax) = (total + tax, Some(tax));
    }
    sum(typist, "plain total", total);
    let included = (total * percent / (dec!(100) + percent)).round_dp(2);
    match typist.below(20) {
        _ if label.is_credit() => {
            let key = if typist.chance(0.6) { "refunded" } else { "card" };
            sum(typist, key, total);
        }
        0..7 => {
            let tendered = (total / dec!(10)).ceil() * dec!(10);
            sum(typist, "cash", tendered);
            sum(typist, "change", tendered - total);
        }
        7..9 => {
            let tip = share(total, dec!(15)).ceil();
            row(typist, "Tip", tip);
            total += tip;
            let key = if typist.chance(0.5) { "plain total" } else { "card" };
            sum(typist, key, total);
        }
        9 => {
            let part = share(total, dec!(30));
            row(typist, "Gift card", part);
            sum(typist, "card", total - part);
        }
        10..17 => sum(typist, "card", total),
        _ => {}
    }
    label.total = Some(total);
    if !is_added && typist.chance(0.7) {
        let name = typist.phrase("included");
        label.tax = Some(included);
        match typist.chance(0.2) {
            true => typist.line(LEFT, BODY_SIZE, &format!("{name} {percent}%")),
            false => row(typist, &format!("{name} {percent}%"), included),
        }
    }
}
