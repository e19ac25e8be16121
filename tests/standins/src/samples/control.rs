//! The samples over HTTP, for tests in other languages.
//!
//! | Under `/_control/samples` | Gives |
//! |---|---|
//! | `GET /{index}` | [`Sample::nth`] |
//! | `GET /shoebox/{name}` | one file of the [`shoebox`] |
//! | `POST /` with the fields of [`Order`] | that bill |

use axum::extract::Path;
use axum::routing::{get, post};
use axum::{Json, Router};
use http::StatusCode;
use serde::Deserialize;

use super::{Sample, shoebox};

/// Each field is the [`Sample`] setter of its name. An empty `number` or `date` leaves it out.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Order {
    vendor: String,
    kind: Kind,
    number: Option<String>,
    date: Option<String>,
    time: Option<String>,
    due: Option<String>,
    currency: Option<String>,
    /// The price of its one item, before tax.
    net: Option<String>,
    tax_percent: Option<String>,
    printed_total: Option<String>,
    iban: Option<String>,
    settles: Option<String>,
    note: Option<String>,
    reprinted: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    #[default]
    Invoice,
    Receipt,
    CreditNote,
}

pub fn router() -> Router {
    let from_shoebox = async |Path(name): Path<String>| {
        let file = shoebox().into_iter().find(|(known, _)| *known == name);
        file.map(|(_, bytes)| bytes).ok_or(StatusCode::NOT_FOUND)
    };
    let nth = async |Path(index): Path<u16>| Sample::nth(index.into()).pdf();
    Router::new()
        .route("/_control/samples", post(async |Json(order): Json<Order>| order.sample().pdf()))
        .route("/_control/samples/{index}", get(nth))
        .route("/_control/samples/shoebox/{name}", get(from_shoebox))
}

impl Order {
    fn sample(self) -> Sample {
        type Setter = fn(Sample, &str) -> Sample;
        let setters: [(_, Setter); 11] = [
            (self.number, |it, text| match text {
                "" => it.without_number(),
                number => it.number(number),
            }),
            (self.date, |it, date| if date.is_empty() { it.without_date() } else { it.date(date) }),
            (self.time, Sample::time),
            (self.due, Sample::due),
            (self.currency, Sample::currency),
            (self.net, |it, net| it.item("Services", net)),
            (self.tax_percent, Sample::tax_percent),
            (self.printed_total, Sample::printed_total),
            (self.iban, Sample::iban),
            (self.settles, Sample::settles),
            (self.note, Sample::note),
        ];
        let mut sample = match self.kind {
            Kind::Invoice => Sample::invoice(&self.vendor),
            Kind::Receipt => Sample::receipt(&self.vendor),
            Kind::CreditNote => Sample::credit_note(&self.vendor),
        };
        for (value, set) in setters {
            if let Some(value) = value {
                sample = set(sample, &value);
            }
        }
        if self.reprinted { sample.reprinted() } else { sample }
    }
}
