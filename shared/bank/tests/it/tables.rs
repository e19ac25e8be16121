use docket_bank::{Answers, Balances, Fees, ROWS_MAX, SpendingSign};
use docket_core::typed::DateOrder;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::{THREE, assert_refused, outcome, outcome_with, read};

pub const PLAIN: &str = "Date,Description,Amount
05/01/2026,Copyshop,-12.50
14/01/2026,Blue Cab,\"1,200.00\"
20/01/2026,Kiosk,-3.20
";

pub const LAYOUTS: [&str; 19] = [
    PLAIN,
    "Date,Text,Amount,\n05-Jan-2026,Copyshop,12.50,\n14-Jan-2026,Cab,+ 1200.00,CR\n20-Jan-2026,Kiosk,3.20,\n",
    "Datum A;Datum B;Text;Betrag\n03.01.2026;05.01.2026;Shop;-12,50\n14.01.2026;14.01.2026;Cab;1200\n19.01.2026;20.01.2026;Kiosk;-3,20\n",
    // An excerpt, whose balances do not follow from each other.
    "20260105120000[0:GMT],Shop,-12.50,900.00\n20260114120000[0:GMT],Cab,1200.00,70.00\n20260120120000[0:GMT],Kiosk,-3.20,41.00\n",
    // Words that only look like a status or a direction.
    "Date,Info,Cleared,Amount\n2026-01-05,Processing fee,C,-12.50\n2026-01-14,Cab,,1200.00\n2026-01-20,Kiosk,C,-3.20\n",
    "Date from,Total debits\n2026-01-01,15.70\nDate,Charges,Text,Debit,Credit\n2026-01-05,,Shop,12.50,\n2026-01-14,,Cab,,1200\n2026-01-20,,Kiosk,3.20,\n",
    "Date,Text,CAD$,USD$\n2026-01-05,Shop,-12.50,\n2026-01-14,Cab,,1200.00\n2026-01-20,Kiosk,-3.20,\n",
    // A title, two dates, a text that runs on, a pending row and a sum.
    "Konto;12345\nSaldo;20.01.2026;1.284,30 EUR\n\nBuchungstag;Valuta;Text;Soll;Haben
05.01.26;03.01.26;Copyshop;-12,5;\n;;Berlin;;\n14.01.26;14.01.26;Blue Cab;;1.200\n20.01.26;20.01.26;Kiosk;-3,20;
;21.01.26;Bakery;-9,00;\nSumme;;;-15,70;1.200,00\n",
    "sep=;\nDatum;Naam;Af Bij;Bedrag (EUR)\n20260105;Copyshop;Af;12,50\n20260114;Cab;Bij;1200,00\n20260120;Kiosk;Af;3,20\n",
    "Date|Details|Amount\n5 Jan 2026|Copyshop|£12.50\n14 Jan 2026|Cab|£1,200.00 CR\n20 Jan 2026|Kiosk|£3.20\nPending|Bakery|£9.00\n",
    "Trans. Date\tPost Date\tDescription\tAmount\n1/3/26\t1/5/26\tCopyshop\t$12.50
1/14/26\t1/14/26\tPAYMENT - THANK YOU\t($1,200.00)\n1/19/26\t1/20/26\tKiosk\t$3.20\n",
    // No headings: the balance tells the columns apart.
    "2026-01-05,4411,87.50,-12.50,Copyshop\n2026-01-14,4412,1287.50,1200.00,Cab\n2026-01-20,4413,1284.30,-3.20,Kiosk\n",
    "2026-01-05,Copyshop,12.50,,87.50\n2026-01-14,Cab,,1200.00,1287.50\n2026-01-20,Kiosk,3.20,,1284.30\n",
    // Headings in a language that is not listed.
    "Tarehe,Maelezo,Kiasi\n2026-01-05,Copyshop,-12.50\n2026-01-14,Cab,1200.00\n2026-01-20,Kiosk,-3.20\n",
    "交易日期,摘要,支出,收入\n2026年1月5日,复印,12.50,\n2026年1月14日,车,,1200\n2026年1月20日,亭,3.20,\n",
    "Completed Date,Description,Amount,Fee,State,Balance\n2026-01-05 23:59:01,Copyshop,-12.50,0.00,COMPLETED,87.50
2026-01-14 08:00:00,Cab,1200.00,0.00,COMPLETED,1287.50\n,Bakery,-9.00,0.00,REVERTED,\n2026-01-20 09:00:00,Kiosk,-3.00,0.20,COMPLETED,1284.30\n",
    "Data,Histórico,Valor\n12/31/2025,Saldo Anterior,100.00\n01/05/2026,TOTAL,-12.50\n01/14/2026,Cab,1200.00
01/20/2026,Kiosk,-3.20\n01/31/2026,S A L D O,1284.30\n",
    "Date,Sort Code,Card Type,Original Amount,Amount\n26-01-05,20-11-22,Credit,-25.00,-12.50
26-01-14,20-11-22,Credit,,1200.00\n26-01-20,20-11-22,Credit,,-3.20\n",
    "Date,Name,Gross,Fee,Net\n2026-01-05,Copyshop,-12.50,0,-12.50\n2026-01-14,Cab,1230.00,-30.00,1200.00\n2026-01-20,Kiosk,-3.20,0,-3.20\n",
];

#[test]
fn each_layout_gives_the_same_transactions() {
    let outcomes = LAYOUTS.iter().map(|file| (file, outcome(file)));
    let wrong: Vec<_> = outcomes.filter(|(_, outcome)| outcome != THREE).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_currency_comes_from_the_title_or_a_heading_and_whole_numbers_may_be_money() {
    let codes = |file: &str| -> Vec<_> {
        read(file).transactions.iter().map(|it| it.currency.map_or("", |it| it.code())).collect()
    };
    assert_eq!(codes(PLAIN), ["", "", ""]);
    assert_eq!(codes(&format!("Account,42,SGD\n{PLAIN}")), ["SGD"; 3]);
    assert_eq!(codes(LAYOUTS[6]), ["CAD", "USD", "CAD"]);
    let yen = "2026/01/05,a,5000,,12345\n2026/01/06,b,,2800,9545\n2026/01/07,c,,145,9400\n";
    assert_eq!(outcome(yen), "2026-01-05 5000.00, 2026-01-06 -2800.00, 2026-01-07 -145.00");
}

#[test]
fn the_encoding_and_the_line_ends_do_not_matter() {
    let text = PLAIN.replace("Copyshop", "Bäckerei Müller in Köln");
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = text.chars().map(|c| c as u8).collect();
    for file in [
        utf16,
        latin,
        text.replace('\n', "\r").into_bytes(),
        text.replace('\n', "\r\n\r\n").into_bytes(),
    ] {
        assert_eq!(outcome(&file), THREE);
        assert_eq!(read(file).transactions[0].description, "Bäckerei Müller in Köln");
    }
}

#[test]
fn a_workbook_may_hold_dates_and_numbers_or_text() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Notes").unwrap();
    let sheet = workbook.add_worksheet();
    sheet.write_row(2, 1, ["Date", "Text", "Amount"]).unwrap();
    let (day, format) =
        (ExcelDateTime::from_ymd(2026, 1, 5).unwrap(), Format::new().set_num_format("mm/dd/yy"));
    sheet.write_with_format(3, 1, day, &format).unwrap().write(3, 3, -12.5).unwrap();
    sheet.write(4, 1, "14.01.2026").unwrap().write(4, 3, 1200).unwrap();
    sheet.write(5, 1, 20_260_120).unwrap().write(5, 3, -(3.1 + 0.1)).unwrap();
    assert_eq!(outcome(workbook.save_to_buffer().unwrap()), THREE);
}

#[test]
fn what_the_file_leaves_open_is_asked_all_at_once() {
    let file = "Date,Text,Amount\n01/02/2026,Copyshop,1.250\n03/02/2026,Kiosk,3\n";
    assert_eq!(outcome(file), "date order?, currency?, spending?");
    let answers = |code: &str, order| Answers {
        currency: code.parse().ok(),
        date_order: Some(order),
        spending: Some(SpendingSign::Positive),
        fees: None,
    };
    assert_eq!(
        outcome_with(file, answers("EUR", DateOrder::DayFirst)),
        "2026-02-01 -1250.00, 2026-02-03 -3.00"
    );
    assert_eq!(
        outcome_with(file, answers("KWD", DateOrder::MonthFirst)),
        "2026-01-02 -1.250, 2026-03-02 -3.000"
    );
    // What the file does say stands.
    assert_eq!(outcome_with(LAYOUTS[7], answers("USD", DateOrder::MonthFirst)), THREE);

    let file = "Date,Amount,Fee\n2026-01-05,-12.50,1.00\n";
    assert_eq!(outcome(file), "fees?");
    assert_eq!(
        outcome_with(file, Answers { fees: Some(Fees::Extra), ..Answers::default() }),
        "2026-01-05 -13.50"
    );
}

#[test]
fn equal_purchases_stay_apart_and_keep_their_facts() {
    let row = "2026-01-05,T1,Copyshop,DE89370400440532013000,R-17,-12.50,EUR,25.00,USD\n";
    let headings = "Date,Transaction ID,Payee,IBAN,Reference,Amount,Currency,Original Amount,Original Currency\n";
    let [first, second] = read([headings, row, row].concat()).transactions.try_into().unwrap();
    assert_eq!([first.row, first.rank, second.row, second.rank], [1, 1, 2, 2]);
    let texts = [first.bank_id, first.counterparty, first.counterparty_account, first.reference];
    assert_eq!(texts.map(Option::unwrap), ["T1", "Copyshop", "DE89370400440532013000", "R-17"]);
    assert_eq!(
        (first.currency.unwrap().code(), &*first.original.unwrap().to_string()),
        ("EUR", "-25.00 USD")
    );
}

#[test]
fn balances_are_checked_from_either_end_and_vouch_for_an_undated_row() {
    let rows = ["2026-01-05,-1.00,9.00\n", "2026-01-06,-2.00,7.00\n", "2026-01-07,-3.00,4.00\n"];
    let file = |rows: &[&str]| format!("Date,Amount,Balance\n{}", rows.concat());
    assert_eq!(read(file(&[rows[2], rows[1], rows[0]])).balances, Balances::Agreed);
    assert!(matches!(read(file(&[rows[0], rows[2]])).balances, Balances::Disputed { .. }));
    assert_eq!(read(file(&[rows[0], "2026-01-05,,9.00\n", rows[1]])).transactions.len(), 2);
    assert_refused(file(&[rows[0], "2026-01-06,,7.00\n", rows[2]]), "Row 3: the amount is missing");
    assert_eq!(read(file(&[rows[0], ",-2.00,7.00\n", rows[2]])).transactions[1].date.day(), 5);
}

#[test]
fn a_faulty_row_refuses_the_file_with_its_number() {
    for (from, to, refusal) in [
        ("-12.50", "12.5O", "Row 2: \"12.5O\" stands where an amount"),
        ("-12.50", "", "Row 2: the amount is missing"),
        ("-12.50", "-12,50", "Row 2: there are more cells than headings"),
        ("14/01/2026", "31/02/2026", "Row 3: \"31/02/2026\" stands where a date"),
        ("14/01/2026", "\n", "Row 4: there is an amount with no date"),
        ("20/01/2026", "01/20/2026", "Row 4: the date 01/20/2026 is not in the order"),
        ("Kiosk,-3.20\n", "Kio", "Row 4: the file is cut short"),
        ("-3.20\n", "-3.", "Row 4: the file is cut short"),
        ("Kiosk,-3.20\n", "Kiosk,\"-3", "Row 4: the file is cut short"),
        ("Blue Cab,\"1,200.00\"", "\"Blue Cab,1200.00", "Row 3: a quotation mark"),
    ] {
        assert_refused(PLAIN.replace(from, to), refusal);
    }
    let unsigned =
        "Date,Amount,Balance\n2026-01-05,1.00,9.00\n2026-01-06,2.00,7.00\n2026-01-07,5.00,12.00\n";
    assert_refused(unsigned, "Row 4: the balance moves both ways");
    assert_refused(
        "2026-01-05,-1.00,-5.00\n2026-01-06,-2.00,-9.00\n",
        "Columns 2 and 3 could each be",
    );
}

#[test]
fn a_statement_past_the_limit_is_refused() {
    let file = format!("Date,Amount\n{}", "2026-01-05,-1\n".repeat(ROWS_MAX + 200));
    assert_refused(file, "The statement has more than 100,000 rows");
}
