//! A full page's items and the sums under them.

use jiff::ToSpan;
use jiff::civil::Date;
use rust_decimal::{Decimal, dec};

use super::typist::{BODY_SIZE, Typist};
use crate::document::Label;

const COLUMNS: [f32; 4] = [40.0, 280.0, 370.0, 480.0];

pub fn share(amount: Decimal, percent: Decimal) -> Decimal {
    (amount * percent / Decimal::ONE_HUNDRED).round_dp(2)
}

fn row(typist: &mut Typist, name: &str, amount: Decimal) {
    let amount = typist.money(amount);
    typist.row(&[(COLUMNS[1], name), (COLUMNS[3], &amount)]);
}

fn sum(typist: &mut Typist, key: &str, amount: Decimal) {
    let name = typist.label(key);
    row(typist, &name, amount);
}

fn items(typist: &mut Typist, sign: Decimal, until: Option<Date>) -> Decimal {
    let headings = typist.phrase("columns");
    if typist.chance(0.8) {
        typist.row(&COLUMNS.into_iter().zip(headings.split(" / ")).collect::<Vec<_>>());
    }
    let mut net = Decimal::ZERO;
    for _ in 0..=typist.below(4) * typist.below(2) {
        let cents = if typist.chance(0.5) {
            500 * (1 + typist.below(90))
        } else {
            99 + typist.below(30000)
        };
        let (price, count) =
            (Decimal::new(cents, 2), Decimal::from(1 + typist.below(5) * typist.below(2)));
        let day = until.map(|date| date.saturating_sub(typist.below(4).days()));
        let day = day.map(|day| typist.date(day) + " ").unwrap_or_default();
        let cells = [
            day + &typist.phrase("item"),
            count.to_string(),
            typist.money(price),
            typist.money(price * count * sign),
        ];
        typist.row(&COLUMNS.into_iter().zip(cells.iter().map(String::as_str)).collect::<Vec<_>>());
        net += price * count * sign;
    }
    net
}

pub fn write(typist: &mut Typist, label: &mut Label, title: &str) {
    let has_minus = typist.chance(if label.is_credit() { 0.4 } else { 0.03 }) && label.is_bill();
    let sign = if has_minus { dec!(-1) } else { dec!(1) };
    // Some bills show nothing but their total.
    let is_bare = typist.chance(0.08);
    let dated = label.date.filter(|_| typist.chance(0.15));
    let mut net = if is_bare {
        Decimal::new(500 + typist.below(40000), 2) * sign
    } else {
        items(typist, sign, dated)
    };
    if !is_bare && typist.chance(0.05) {
        sum(typist, "plain total", net);
        typist.new_page();
        sum(typist, "forward", net);
        net += items(typist, sign, dated);
    }
    let (total, tax) = if is_bare { (net, None) } else { taxed(typist, net) };
    (label.total, label.tax) = (Some(total), tax);
    match typist.below(30) {
        _ if title == "refund" && typist.chance(0.7) => {
            sum(typist, "plain total", total);
            sum(typist, "refunded", -total.abs());
        }
        _ if has_minus || label.is_credit() => sum(typist, "total", total),
        _ if title == "receipt" => {
            sum(typist, "plain total", total);
            sum(typist, "paid", total);
        }
        0..3 => {
            let deposit = share(total, dec!(30)).round();
            if tax.is_none() || typist.chance(0.7) {
                sum(typist, "plain total", total);
            }
            sum(typist, "deposit", -deposit);
            sum(typist, "due", total - deposit);
        }
        3..5 if label.is_bill() => {
            sum(typist, "plain total", total);
            sum(typist, "paid", total);
            sum(typist, "due", Decimal::ZERO);
        }
        5..8 => {
            let old = Decimal::new(typist.below(60000) - 20000, 2);
            if typist.chance(0.5) {
                let paid = Decimal::new(typist.below(90000), 2);
                sum(typist, "carried", old + paid);
                sum(typist, "paid", -paid);
            }
            sum(typist, "current", total);
            sum(typist, "carried", old);
            sum(typist, "due", total + old);
        }
        8 => {
            sum(typist, "plain total", total);
            let part = (total / dec!(3)).round_dp(2);
            (1..=3).for_each(|count| row(typist, &format!("Instalment {count}"), part));
            row(typist, "Amount due now", part);
        }
        9 if typist.currency != "GBP" && !typist.money_marks.0.is_empty() => {
            sum(typist, "plain total", total);
            typist.line(COLUMNS[0], BODY_SIZE, "For tax purposes, at an exchange rate of 0.7900");
            typist.money_marks = ("£".to_owned(), String::new());
            tax.into_iter().for_each(|tax| sum(typist, "tax", share(tax, dec!(79))));
            row(typist, "Total in GBP", share(total, dec!(79)));
        }
        10..14 => {
            sum(typist, "plain total", total);
            sum(typist, "due", total);
        }
        // The page with the total is missing.
        14 if typist.chance(0.3) && total != net => {}
        _ => sum(typist, "total", total),
    }
}

/// Writes the steps from the items' sum to the total, and gives the total and its tax.
fn taxed(typist: &mut Typist, mut net: Decimal) -> (Decimal, Option<Decimal>) {
    let percent = typist.tax_percent;
    let style = typist.below(20);
    if style < 3 {
        return (net, None);
    }
    if style < 5 {
        let tax = (net * percent / (dec!(100) + percent)).round_dp(2);
        let name = format!("{} {percent}%", typist.phrase("included"));
        row(typist, &name, tax);
        return (net, Some(tax));
    }
    if typist.chance(0.9) {
        sum(typist, "subtotal", net);
    }
    if style == 5 && typist.chance(0.4) {
        sum(typist, "discount", -net);
        return (Decimal::ZERO, None);
    }
    for (key, extra) in [("discount", -share(net, dec!(10))), ("shipping", dec!(7.50))] {
        if net > Decimal::ZERO && typist.chance(0.1) {
            sum(typist, key, extra);
            net += extra;
        }
    }
    let reduced = if typist.chance(0.12) { share(net, dec!(40)) } else { Decimal::ZERO };
    let mut tax = Decimal::ZERO;
    let name = typist.label("tax");
    for (base, percent) in [(net - reduced, percent), (reduced, dec!(5))] {
        if !base.is_zero() {
            let name = if typist.chance(0.8) { format!("{name} {percent}%") } else { name.clone() };
            row(typist, &name, share(base, percent));
            tax += share(base, percent);
        }
    }
    (net + tax, Some(tax))
}
