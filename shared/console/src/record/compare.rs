//! A near duplicate beside the record that it matched.

use docket_core::record::Record;
use maud::{Markup, html};

use super::fields::MAIN;
use crate::parts::record_path;

pub fn table(record: &Record, other: &Record, is_one_of_several: bool, is_first: bool) -> Markup {
    let values = MAIN.into_iter().map(|(field, label)| {
        (label, [record, other].map(|it| it.text_of(field).unwrap_or_default()))
    });
    let rows = values.chain([
        ("File", [record, other].map(|it| it.origin.file_name.clone())),
        ("From", [record, other].map(|it| it.origin.submitter.to_string())),
    ]);
    html! {
        table.compare {
            thead { tr {
                td {}
                th { "This one" }
                th {
                    a href=(record_path(&other.id)) { "The other" }
                    " (" (other.status.as_str().replace('_', " ")) ")"
                }
            } }
            tbody {
                @for (label, [own, others]) in rows.filter(|(_, both)| *both != ["", ""]) {
                    tr {
                        th scope="row" { (label) }
                        @if own == others {
                            td { (own) } td { (others) }
                        } @else {
                            td { mark { (own) } } td { mark { (others) } }
                        }
                    }
                }
            }
        }
        @if is_one_of_several {
            label.row.pick {
                input type="radio" name="other" value=(other.id) checked[is_first];
                "Decide about the pair above"
            }
        } @else {
            input type="hidden" name="other" value=(other.id);
        }
    }
}
