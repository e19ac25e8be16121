use docket_books::{Filter, Sum, Totals};
use docket_core::bill::Bill;
use docket_core::record::Status;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rust_decimal::{Decimal, dec};

use crate::office::{Office, bill, taxed};

fn shown(label: impl std::fmt::Display, sum: &Sum) -> String {
    format!("{label}: {} + {} = {}", sum.net, sum.tax, sum.total)
}

async fn totals_of(bill: Bill) -> Totals {
    let office = Office::new();
    office.file(bill).await;
    let (books, clerk) = office.open(&[]).await;
    books.totals(&clerk, &Filter::default()).await.expect("the books are in memory")
}

async fn by_rate(bill: Bill) -> Vec<String> {
    let totals = totals_of(bill).await;
    totals.currencies[0].by_tax_rate.iter().map(|rate| shown(rate.label(), &rate.sum)).collect()
}

fn lunch(money: &str) -> Bill {
    bill("Café", "2026-03-04", money)
}

#[tokio::test]
async fn only_filed_bills_count_and_currencies_stay_apart() {
    let office = Office::new();
    let of = |category: &str, bill: Bill| Bill { category: Some(category.into()), ..bill };
    office.file(of("Meals", Bill { tax: Some(dec!(19)), ..lunch("119 EUR") })).await;
    office.file(of("meals", bill("Café", "2026-03-05", "-10 EUR"))).await;
    office.file(lunch("0.10 EUR")).await;
    office.file(lunch("1200 JPY")).await;
    office.file(bill("Café", "2026-04-01", "7 EUR")).await;
    office.set_aside(lunch("500 EUR")).await;
    office.add(lunch("900 EUR"), Status::Voided).await;

    let (books, clerk) = office.open(&[]).await;
    let totals =
        books.totals(&clerk, &Filter::in_period(books.period("2026-03").unwrap())).await.unwrap();
    let sums: Vec<_> = totals.currencies.iter().map(|it| shown(it.currency, &it.sum)).collect();
    assert_eq!(sums, ["EUR: 90.10 + 19.00 = 109.10", "JPY: 1200 + 0 = 1200"]);
    let euros = totals.currencies[0].by_category.iter().map(|it| shown(it.label(), &it.sum));
    assert_eq!(
        euros.collect::<Vec<_>>(),
        ["Meals: 90.00 + 19.00 = 109.00", "no category: 0.10 + 0.00 = 0.10"]
    );
    assert_eq!((totals.currencies[0].sum.bills, totals.open), (3, 1));
}

#[tokio::test]
async fn a_bill_is_split_by_the_rates_it_states() {
    let two = [(dec!(19.0), Some(dec!(100)), dec!(19)), (dec!(7), Some(dec!(10)), dec!(0.70))];
    assert_eq!(
        by_rate(Bill { tip: Some(dec!(5)), ..taxed(lunch("134.70 EUR"), &two) }).await,
        [
            "7%: 10.00 + 0.70 = 10.70",
            "19%: 100.00 + 19.00 = 119.00",
            "no rate stated: 5.00 + 0.00 = 5.00"
        ]
    );
    let rounded = taxed(lunch("-3.20 EUR"), &[(dec!(7), None, dec!(-0.21))]);
    assert_eq!(by_rate(rounded).await, ["7%: -2.99 + -0.21 = -3.20"]);
    let exempt = taxed(lunch("80 EUR"), &[(dec!(0), None, dec!(0))]);
    assert_eq!(by_rate(exempt).await, ["0%: 80.00 + 0.00 = 80.00"]);
    let partly_taxed = taxed(lunch("61 USD"), &[(dec!(10), None, dec!(1))]);
    assert_eq!(
        by_rate(partly_taxed).await,
        ["10%: 10.00 + 1.00 = 11.00", "no rate stated: 50.00 + 0.00 = 50.00"]
    );
}

#[tokio::test]
async fn two_taxes_on_one_amount_do_not_count_it_twice() {
    let stacked = [(dec!(5), None, dec!(5)), (dec!(9.975), None, dec!(9.98))];
    let quebec = taxed(lunch("114.98 CAD"), &stacked);
    assert_eq!(by_rate(quebec).await, ["14.975%: 100.00 + 14.98 = 114.98"]);
}

#[tokio::test]
async fn a_rate_is_not_invented_and_rates_that_do_not_fit_are_not_used() {
    let unstated = Bill { tax: Some(dec!(19)), ..lunch("119 EUR") };
    let misfit = taxed(lunch("119 EUR"), &[(dec!(7), None, dec!(19))]);
    for bill in [unstated, misfit] {
        assert_eq!(by_rate(bill).await, ["no rate stated: 100.00 + 19.00 = 119.00"]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_rates_add_up_to_the_ledger_whatever_a_bill_says(
        lines in prop::collection::vec((0i64..25, prop::option::of(0i64..90_000), 0i64..9_000), 0..4),
        total in -50_000i64..400_000,
        tip in prop::option::of(0i64..5_000),
        tax_error in -30i64..30,
        currency in prop::sample::select(vec!["EUR", "JPY", "KWD"]),
    ) {
        let amount = |thousandths| Decimal::new(thousandths, 3);
        let lines: Vec<_> =
            lines.into_iter().map(|(rate, net, tax)| (rate.into(), net.map(amount), amount(tax))).collect();
        let bill = taxed(lunch(&format!("{} {currency}", amount(total))), &lines);
        let bill = Bill { tip: tip.map(amount), tax: bill.tax.map(|tax| tax + amount(tax_error)), ..bill };
        let totals = futures::executor::block_on(totals_of(bill));

        let [currency] = totals.currencies.as_slice() else { panic!("one currency") };
        let rates = || currency.by_tax_rate.iter().map(|rate| rate.sum);
        prop_assert_eq!(rates().map(|sum| sum.net).sum::<Decimal>(), currency.sum.net);
        prop_assert_eq!(rates().map(|sum| sum.tax).sum::<Decimal>(), currency.sum.tax);
    }
}
