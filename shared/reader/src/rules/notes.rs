//! What a bill says beside its main fields: about its tax, and that it asks for a deposit.

use docket_core::bill::{Bill, Kind};
use docket_core::reading::LineItem;
use docket_core::tax::TaxNote;
use rust_decimal::Decimal;

use super::Survey;
use super::figures::Figure;
use super::wording::{Wording, strip};
use crate::layout::Line;
use crate::layout::lexicon::{Hint, Term};

const STATEMENTS: [(&str, TaxNote); 4] = [
    ("reverse charge", TaxNote::ReverseCharge),
    ("exempt", TaxNote::Exempt),
    ("outside scope", TaxNote::OutsideScope),
    ("no tax invoice", TaxNote::NoTaxInvoice),
];
/// A line with more words is a sentence, and no label of an amount.
const LABEL_WORDS_MAX: usize = 8;
const TITLE_LINES_MAX: usize = 25;

/// The bill's amounts are unsigned.
pub fn fill(bill: &mut Bill, items: &[LineItem], survey: &Survey<'_>) {
    let lines = &survey.layout.lines;
    let wordings: Vec<_> = lines.iter().map(|line| Wording::of(&line.text)).collect();
    for (line, wording) in lines.iter().zip(&wordings) {
        let said = STATEMENTS.iter().filter(|(heading, _)| wording.says(heading));
        let is_conditional = line.has(Term::Hint(Hint::Condition));
        bill.tax_notes.extend(said.filter(|_| !is_conditional).map(|(_, note)| *note));
    }
    let amounts_of = |heading| -> Vec<Decimal> {
        let is_labelled = |it: &&Figure| {
            let words = lines[it.line].tokens.iter().filter(|token| token.word().is_some());
            it.is_last && words.count() <= LABEL_WORDS_MAX && wordings[it.line].says(heading)
        };
        let values = survey.sums.figures.iter().filter(is_labelled).map(|figure| figure.value);
        values.filter(|value| !value.is_zero() && Some(*value) <= bill.total).collect()
    };
    let (imports, others) = (amounts_of("import tax"), amounts_of("other tax"));
    if let Some(import) = imports.first() {
        set_import_apart(bill, *import, survey);
    }
    // Duty among the items says nothing about the VAT that is charged beside it.
    let is_in_tax = |value: &Decimal| {
        let is_part = survey.sums.tax_lines.iter().any(|(tax, _)| tax == value);
        bill.tax.is_some_and(|tax| tax == *value || tax > *value && is_part)
    };
    if others.iter().any(is_in_tax) {
        bill.tax_notes.insert(TaxNote::OtherTax);
    }
    let is_advance =
        |item: &LineItem| strip(&Wording::of(&item.description).0, "deposit item").is_some();
    bill.is_deposit = bill.kind == Kind::Invoice
        && (lines.iter().take(TITLE_LINES_MAX).any(has_deposit_title)
            || matches!(items, [only] if is_advance(only)));
}

fn has_deposit_title(line: &Line) -> bool {
    let mut cells = line.cells.iter().map(|cell| Wording::of(&line.text[cell.span.clone()]));
    // "2. Abschlagsrechnung"
    let is_title = |Wording(words): Wording| {
        let ordinals =
            words.iter().take_while(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        strip(&words[ordinals.count()..], "deposit invoice").is_some()
    };
    !line.has_price() && cells.any(is_title)
}

/// Import VAT is labelled like a tax, and so may have been counted into the bill's own.
fn set_import_apart(bill: &mut Bill, import: Decimal, survey: &Survey<'_>) {
    bill.import_tax = Some(import);
    let is_own_tax = |rest: &Decimal| {
        rest.is_zero() || survey.sums.figures.iter().any(|it| it.is_tax() && it.value == *rest)
    };
    if let Some(rest) = bill.tax.map(|tax| tax - import).filter(is_own_tax) {
        (bill.tax, bill.subtotal) = (Some(rest), bill.subtotal.map(|net| net + import));
        bill.tax_by_rate.retain(|row| row.tax != import);
    }
}
