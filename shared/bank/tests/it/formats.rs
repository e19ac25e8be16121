use docket_bank::{Answers, Balances, SpendingSign};

use crate::{THREE, assert_refused, outcome, outcome_with, read};

pub const OFX: &str = "OFXHEADER:100\nDATA:OFXSGML\n\n<OFX><STMTRS><CURDEF>EUR<BANKACCTFROM><ACCTID>42
</BANKACCTFROM><BANKTRANLIST>
<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260105233000[-5:EST]<TRNAMT>-12,50<FITID>7<NAME>B&Q &amp; Co <3
<ORIGCURRENCY><CURRATE>0.5<CURSYM>USD</ORIGCURRENCY></STMTTRN>
<STMTTRN><TRNTYPE>CREDIT</TRNTYPE><DTPOSTED>20260114</DTPOSTED><TRNAMT>+1200</TRNAMT><FITID>7</FITID>
<MEMO><![CDATA[Invoice <17>]]></MEMO></STMTTRN>
<STMTTRN><TRNTYPE>OTHER<DTPOSTED>20260114<TRNAMT>.<NAME>Day's end</STMTTRN>
<STMTTRN><TRNTYPE>CREDIT<DTPOSTED>20260120<TRNAMT>-3.200<FITID></STMTTRN>
</BANKTRANLIST><STMTTRNP><TRNAMT>-9.00</STMTTRNP></STMTRS></OFX>";

pub const MT940: &str = ":20:STARTUMS\r
:25:37040044/532013000\r
:60F:C251231EUR100,\r
:61:2512310105DR12,50NTRFNONREF//B1\r
:86:177?00UEBERWEISUNG?20EREF+R-17?21SVWZ+Rechnung R-17 vom 2. J?22anuar?31DE893704\r
00440532013000?32Copyshop Berlin\r
:61:260114C1200,NTRFINV-9\r
:86:/TRTP/SEPA/IBAN/NL91ABNA0417164300/NAME/Blue Cab/REMI/Ride 1/2/EREF/NOTPROVIDED\r
:61:2601200120RC3,20NMSCNONREF\r
:86:Returned\r
:62F:C260120EUR1284,30\r
-";

pub const CAMT: &str = r#"<?xml version="1.0"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt><Stmt>
<Acct><Id><IBAN>DE89370400440532013000</IBAN></Id></Acct>
<Bal><Tp><CdOrPrtry><Cd>PRCD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">100</Amt><CdtDbtInd>DBIT</CdtDbtInd></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">1084.30</Amt><CdtDbtInd>CRDT</CdtDbtInd></Bal>
<Ntry><Amt Ccy="EUR">12.5</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>BOOK</Cd></Sts>
<BookgDt><DtTm>2026-01-05T23:30:00-05:00</DtTm></BookgDt><AcctSvcrRef>B1</AcctSvcrRef><NtryDtls><TxDtls>
<Refs><EndToEndId>R-17</EndToEndId></Refs><AmtDtls><InstdAmt><Amt Ccy="USD">25</Amt></InstdAmt></AmtDtls>
<RltdPties><Dbtr><Nm>Us</Nm></Dbtr><Cdtr><Pty><Nm>Copyshop</Nm></Pty></Cdtr></RltdPties>
<RmtInf><Ustrd>Prints</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="EUR">1200.00</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>2026-01-14</Dt></BookgDt>
<NtryDtls><TxDtls><Amt Ccy="EUR">200</Amt></TxDtls><TxDtls><Amt Ccy="EUR">1000</Amt></TxDtls></NtryDtls></Ntry>
<Ntry><Amt Ccy="EUR">9</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts>PDNG</Sts></Ntry>
<Ntry><Amt Ccy="EUR">3.20</Amt><CdtDbtInd>DBIT</CdtDbtInd><RvslInd>true</RvslInd><BookgDt><Dt>2026-01-20</Dt></BookgDt></Ntry>
</Stmt></BkToCstmrStmt></Document>"#;

#[test]
fn ofx_is_read_however_its_tags_are_closed() {
    assert_eq!(outcome(OFX), THREE);
    let statement = read(OFX.replace('\n', ""));
    let [first, second, _] = &statement.transactions[..] else { panic!("{statement:?}") };
    assert_eq!((&*first.description, &*second.description), ("B&Q & Co <3", "Invoice <17>"));
    assert_eq!(first.original.unwrap().to_string(), "-25.00 USD");
    assert_eq!((first.account.as_deref(), first.bank_id.as_deref()), (Some("42"), Some("7")));
    assert_eq!(statement.unbooked, 1);
}

#[test]
fn ofx_whose_debits_are_positive_is_asked_about() {
    let unsigned = OFX
        .replace("-12,50", "12,50")
        .replace("CREDIT<DTPOSTED>20260120<TRNAMT>-", "DEBIT<DTPOSTED>20260120<TRNAMT>");
    assert_eq!(outcome(&unsigned), "spending?");
    let answers = Answers { spending: Some(SpendingSign::Positive), ..Answers::default() };
    assert_eq!(outcome_with(&unsigned, answers), THREE);
}

#[test]
fn mt940_gives_the_parties_and_references_in_its_text() {
    assert_eq!(outcome(MT940), THREE);
    let statement = read(MT940);
    let [german, dutch, returned] = &statement.transactions[..] else { panic!("{statement:?}") };
    assert_eq!(
        german.description,
        "Copyshop Berlin EREF+R-17 Rechnung R-17 vom 2. Januar UEBERWEISUNG"
    );
    assert_eq!(german.counterparty_account.as_deref(), Some("DE89370400440532013000"));
    assert_eq!(
        (german.reference.as_deref(), german.bank_id.as_deref()),
        (Some("R-17"), Some("B1"))
    );
    assert_eq!(
        (&*dutch.description, dutch.reference.as_deref()),
        ("Blue Cab Ride 1/2", Some("INV-9"))
    );
    assert!(returned.is_reversal && statement.balances == Balances::Agreed);
}

#[test]
fn camt_counts_a_batch_once_and_no_pending_entry() {
    assert_eq!(outcome(CAMT), THREE);
    let statement = read(CAMT);
    let [single, batch, _] = &statement.transactions[..] else { panic!("{statement:?}") };
    assert_eq!(
        (&*single.description, single.reference.as_deref()),
        ("Copyshop Prints", Some("R-17"))
    );
    assert_eq!(single.original.unwrap().to_string(), "-25.00 USD");
    assert_eq!(single.balance.unwrap().to_string(), "-112.5");
    assert_eq!((batch.details.len(), statement.unbooked), (2, 1));
}

#[test]
fn the_balances_decide_which_way_a_reversal_went() {
    assert_eq!(outcome(CAMT.replace("1084.30", "1090.70")), THREE.replace("-3.20", "3.20"));
    let excerpt = CAMT.replace("1084.30", "5");
    assert_eq!(outcome(&excerpt), THREE);
    assert!(matches!(read(excerpt).balances, Balances::Disputed { .. }));
}

#[test]
fn a_faulty_value_is_refused_with_its_place() {
    assert_refused(OFX.replace("+1200", "12x0"), "Entry 2: \"12x0\" stands where an amount");
    assert_refused(
        CAMT.replace("2026-01-14", "2026-14-01"),
        "Entry 2: \"2026-14-01\" stands where a date",
    );
    assert_refused(MT940.replace("260114C", "260114X"), "Line 7:");
}

#[test]
fn what_is_no_statement_is_refused() {
    for file in
        [&b""[..], b"%PDF-1.7", b"PK\x03\x04", b"name,age\nSam,40\n", b"<OFX></OFX>", b"\0\xff\x01"]
    {
        assert_refused(file, "The file is no bank statement");
    }
    assert_refused("<html>Sign in", "The file is a web page");
}
