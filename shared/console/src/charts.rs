//! Bars, drawn with SVG attributes since the content policy allows no inline style.

use maud::{Markup, html};
use rust_decimal::{Decimal, dec};

use crate::parts::figure;

pub struct Bar {
    pub label: String,
    pub amount: Decimal,
    pub link: Option<String>,
}

/// Of the largest. A sum below zero draws nothing, and its figure tells the rest.
fn percent(bar: &Bar, all: &[Bar]) -> Decimal {
    let largest = all.iter().map(|it| it.amount).max().unwrap_or_default();
    match bar.amount > Decimal::ZERO {
        true => (bar.amount / largest * Decimal::ONE_HUNDRED).round_dp(1).max(Decimal::ONE),
        false => Decimal::ZERO,
    }
}

/// `12.4k`, to fit above a column.
fn short(amount: Decimal) -> String {
    let units = [(dec!(1e9), "bn"), (dec!(1e6), "m"), (dec!(1e3), "k")];
    match units.into_iter().find(|(unit, _)| amount.abs() >= *unit) {
        Some((unit, name)) => format!("{}{name}", figure((amount / unit).round_dp(1).normalize())),
        None => figure(amount.round()),
    }
}

pub fn columns(bars: &[Bar]) -> Markup {
    html! {
        ol.columns { @for bar in bars { li {
            @let height = percent(bar, bars);
            a href=[&bar.link] title={ (bar.label) ": " (figure(bar.amount)) } {
                small.amount { @if !bar.amount.is_zero() { (short(bar.amount)) } }
                svg aria-hidden="true" {
                    rect width="100%" rx="3" height={ (height) "%" }
                        y={ (Decimal::ONE_HUNDRED - height) "%" } {}
                }
                small { (bar.label) }
            }
        } } }
    }
}

pub fn rows(bars: &[Bar]) -> Markup {
    html! {
        ol.bars { @for bar in bars { li {
            a.clipped href=[&bar.link] { (bar.label) }
            span.figure { (figure(bar.amount)) }
            svg aria-hidden="true" { rect height="100%" rx="3" width={ (percent(bar, bars)) "%" } {} }
        } } }
    }
}
