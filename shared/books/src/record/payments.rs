//! The payments that a record has accepted. It caps their sum, whatever the other side believes.

use docket_core::bill::Kind;
use docket_core::ids::{RecordId, TransactionId};
use docket_core::money::Money;
use docket_core::payment::{Payment, Proof, Settlement};
use docket_core::reading::DoubtKind;
use docket_core::record::Status;
use serde::{Deserialize, Serialize};

use super::RecordState;

/// Far more than any bill is paid in, and within the limit on a head.
const PAYMENTS_MAX: usize = 200;

/// It stays when its payment is taken back, so that a late write cannot bring that back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PaymentEntry {
    proof: Proof,
    serial: u32,
    payment: Option<Payment>,
    /// The total that it was accepted against.
    against: Option<Money>,
}

impl RecordState {
    pub(super) fn note_payment(&mut self, proof: Proof, serial: u32, payment: Option<Payment>) {
        self.payments.retain(|entry| entry.proof != proof);
        // A correction that is still being checked has not changed what was accepted.
        let bill = self.booked().map(|(_, it)| &it.bill).or(self.bill());
        let against = bill.and_then(|bill| bill.money());
        self.payments.push(PaymentEntry { proof, serial, payment, against });
    }

    /// The serial of the proof's latest entry, and whether that one pays.
    pub(crate) fn payment_by(&self, proof: &Proof) -> Option<(u32, bool)> {
        let entry = self.payments.iter().find(|entry| entry.proof == *proof)?;
        Some((entry.serial, entry.payment.is_some()))
    }

    /// Those that count for the booked bill. A transaction was matched to one total, and to no other.
    pub fn valid_payments(&self) -> Vec<Payment> {
        let Some(total) = self.booked().and_then(|(_, it)| it.bill.money()) else {
            return Vec::new();
        };
        let is_valid = |entry: &&PaymentEntry| match entry.proof {
            Proof::Transaction(_) => entry.against == Some(total),
            _ => entry.against.is_none_or(|against| against.currency == total.currency),
        };
        self.payments.iter().filter(is_valid).filter_map(|entry| entry.payment.clone()).collect()
    }

    /// The transactions that must let go, since the bill has changed or left the books.
    pub(crate) fn outdated_transactions(&self) -> Vec<TransactionId> {
        let valid = self.valid_payments();
        let outdated = self.every_payment().into_iter().filter(|payment| !valid.contains(payment));
        let transaction = |payment: Payment| match payment.proof {
            Proof::Transaction(id) => Some(id),
            _ => None,
        };
        outdated.filter_map(transaction).collect()
    }

    pub(crate) fn every_payment(&self) -> Vec<Payment> {
        self.payments.iter().filter_map(|entry| entry.payment.clone()).collect()
    }

    pub(crate) fn has_room_for_a_payment(&self) -> bool {
        self.payments.len() < PAYMENTS_MAX
    }

    /// Whether a transaction's payment fits the booked bill, if that is still for `total`.
    pub(crate) fn takes(&self, payment: &Payment, total: Money) -> bool {
        let Some((_, booked)) = self.booked() else { return false };
        let mut payments = self.every_payment();
        payments.retain(|other| other.proof != payment.proof);
        let room = Settlement { bill: &booked.bill, payments: &payments }.unbanked();
        booked.bill.money() == Some(total)
            && self.has_room_for_a_payment()
            && payment.settles.is_sign_negative() == room.is_sign_negative()
            && payment.settles.abs() <= room.abs()
    }

    /// Each record that this receipt has ever been kept beside, and whether it still is.
    pub(crate) fn settled_invoices(&self) -> Vec<(RecordId, bool)> {
        let doubts = self.reading.iter().flat_map(|reading| &reading.doubts);
        let is_payment = self.bill().is_some_and(|it| it.kind == Kind::Receipt)
            && !doubts.into_iter().any(|doubt| doubt.kind == DoubtKind::NotACost);
        let settled = |status: &Status| match status {
            Status::SameBill { of } => {
                Some((of.clone(), is_payment && self.status() == Some(status)))
            }
            _ => None,
        };
        self.revisions.iter().filter_map(|revision| settled(revision.status.as_ref()?)).collect()
    }
}
