//! ISO 20022 statements (camt.053) and intraday reports (camt.052), in any version.

use docket_core::money::Money;
use jiff::civil::Date;
use roxmltree::{Document, Error, Node, ParsingOptions};
use rust_decimal::Decimal;

use crate::balances::settle_period;
use crate::values::{description, exact_amount, leading_date, text};
use crate::{Detail, FilePosition, StatedTransaction, Statement, StatementFormat, UnreadStatement};

/// A file of the largest size has fewer.
const NODES_MAX: u32 = 6_000_000;

pub fn read(file: &str) -> Result<Statement, UnreadStatement> {
    let options = ParsingOptions { nodes_limit: NODES_MAX, ..ParsingOptions::default() };
    let document = Document::parse_with_options(file, options).map_err(|error| match error {
        Error::UnexpectedEndOfStream | Error::UnclosedRootNode => {
            FilePosition::Line(file.lines().count()).cut_short()
        }
        Error::NodesLimitReached => UnreadStatement::too_many_rows(),
        _ => FilePosition::Line(error.pos().row as usize)
            .refuse("the XML is damaged or cut short here. Download the statement again."),
    })?;
    let is_period = |node: &Node| matches!(node.tag_name().name(), "Stmt" | "Rpt");
    let periods: Vec<Node> = document.descendants().filter(is_period).collect();
    if periods.is_empty() {
        return Err(UnreadStatement::no_statement(
            "It is a camt message with no statement, such as a camt.054",
        ));
    }

    let (mut statement, mut count) = (Statement::new(StatementFormat::Camt), 0);
    for period in periods {
        let (account, start) = (account(find(period, "Acct")), statement.transactions.len());
        for node in children(period, "Ntry") {
            count += 1;
            if first(node, &["Sts/Cd", "Sts/Prtry", "Sts"]).is_some_and(|status| status != "BOOK") {
                statement.unbooked += 1;
                continue;
            }
            let entry = entry(node, FilePosition::Entry(count))?;
            statement.transactions.push(StatedTransaction { account: account.clone(), ..entry });
        }
        let balance = |codes: &[&str]| {
            codes.iter().find_map(|code| {
                let mut balances = children(period, "Bal");
                let node = balances
                    .find(|node| first(*node, &["Tp/CdOrPrtry/Cd"]).as_deref() == Some(code))?;
                signed(node, exact_amount(raw(node, "Amt"))?)
            })
        };
        let (opening, closing) = (balance(&["OPBD", "PRCD"]), balance(&["CLBD"]));
        let entries = &mut statement.transactions[start..];
        statement.balances = statement.balances.and(settle_period(
            entries,
            opening,
            closing,
            FilePosition::Entry(count),
        ));
    }
    Ok(statement)
}

fn entry(node: Node, place: FilePosition) -> Result<StatedTransaction, UnreadStatement> {
    let size = exact_amount(raw(node, "Amt"))
        .ok_or_else(|| place.unlike(raw(node, "Amt"), "an amount"))?;
    let amount =
        signed(node, size).ok_or_else(|| place.unlike(raw(node, "CdtDbtInd"), "CRDT or DBIT"))?;
    let dated = find(node, "BookgDt").or_else(|| find(node, "ValDt"));
    let written = dated.and_then(|it| first(it, &["Dt", "DtTm"])).unwrap_or_default();
    let date = leading_date(&written).ok_or_else(|| place.unlike(&written, "a date"))?;
    let is_reversal = matches!(raw(node, "RvslInd"), "true" | "1");

    let payments: Vec<Node> =
        children(node, "NtryDtls").flat_map(|it| children(it, "TxDtls")).collect();
    let mut details: Vec<Detail> =
        payments.iter().map(|it| detail(*it, amount, is_reversal)).collect();
    let only = if let [only] = payments[..] { Some(only) } else { None };
    let texts = details.iter().map(|it| it.description.as_str());
    let description = description(texts.chain([raw(node, "AddtlNtryInf")]));
    let single = only.and_then(|_| details.pop());
    if details.iter().map(|it| it.amount).sum::<Decimal>() != amount {
        details.clear();
    }
    let (counterparty, counterparty_account, reference) = single
        .map(|it| (it.counterparty, it.counterparty_account, it.reference))
        .unwrap_or_default();
    let original = [only, Some(node)]
        .into_iter()
        .flatten()
        .find_map(|it| money(find(it, "AmtDtls/InstdAmt/Amt")?));
    Ok(StatedTransaction {
        date,
        amount,
        currency: find(node, "Amt").and_then(|it| it.attribute("Ccy")?.parse().ok()),
        description,
        bank_id: first(node, &["AcctSvcrRef", "NtryDtls/TxDtls/Refs/AcctSvcrRef", "NtryRef"]),
        other_date: day(node, &["NtryDtls/TxDtls/RltdDts/AccptncDtTm", "ValDt/Dt", "ValDt/DtTm"]),
        counterparty,
        counterparty_account,
        reference,
        original,
        is_reversal,
        details,
        ..StatedTransaction::default()
    })
}

/// A returned payment keeps the parties of the payment that it undoes.
fn detail(node: Node, entry_amount: Decimal, is_reversal: bool) -> Detail {
    let size = first(node, &["Amt", "AmtDtls/TxAmt/Amt"])
        .and_then(|it| exact_amount(&it))
        .unwrap_or_default();
    let is_out = signed(node, Decimal::ONE).unwrap_or(entry_amount).is_sign_negative();
    let party = if is_out != is_reversal { "RltdPties/Cdtr" } else { "RltdPties/Dbtr" };
    let counterparty = find(node, party).and_then(|it| first(it, &["Nm", "Pty/Nm"]));
    let reference = first(node, &["RmtInf/Strd/CdtrRefInf/Ref", "RmtInf/Strd/RfrdDocInf/Nb"]);
    let lines = find(node, "RmtInf")
        .into_iter()
        .flat_map(|it| children(it, "Ustrd"))
        .filter_map(|it| it.text());
    let pieces = counterparty.as_deref().into_iter().chain(lines).chain(reference.as_deref());
    Detail {
        amount: if is_out { -size } else { size },
        description: description(pieces.chain([raw(node, "AddtlTxInf")])),
        counterparty_account: account(find(node, &format!("{party}Acct"))),
        counterparty,
        reference: reference.or_else(|| first(node, &["Refs/EndToEndId"])),
    }
}

fn account(node: Option<Node>) -> Option<String> {
    first(node?, &["Id/IBAN", "Id/Othr/Id"])
}

fn signed(node: Node, size: Decimal) -> Option<Decimal> {
    match raw(node, "CdtDbtInd") {
        "CRDT" => Some(size.abs()),
        "DBIT" => Some(-size.abs()),
        _ => None,
    }
}

fn money(node: Node) -> Option<Money> {
    Some(Money::new(exact_amount(node.text()?)?, node.attribute("Ccy")?.parse().ok()?))
}

fn day(node: Node, paths: &[&str]) -> Option<Date> {
    leading_date(&first(node, paths)?)
}

fn children<'a>(node: Node<'a, 'a>, name: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

/// By local names, since each version has its own namespace.
fn find<'a>(node: Node<'a, 'a>, path: &str) -> Option<Node<'a, 'a>> {
    path.split('/')
        .try_fold(node, |node, name| node.children().find(|it| it.tag_name().name() == name))
}

fn raw<'a>(node: Node<'a, 'a>, path: &str) -> &'a str {
    find(node, path).and_then(|it| it.text()).unwrap_or_default().trim()
}

fn first(node: Node, paths: &[&str]) -> Option<String> {
    paths.iter().find_map(|path| text(raw(node, path)))
}
