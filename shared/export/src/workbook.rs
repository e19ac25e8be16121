//! The pack's tables as one XLSX file, with real dates and numbers.

use rust_decimal::prelude::ToPrimitive;
use rust_xlsxwriter::{
    Color, ExcelDateTime, Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError,
};

use crate::tables::Table;
use docket_books::Cell;

/// In characters. A long memo or link is cut off on screen, and whole in its cell.
const WIDTH_MAX: usize = 44;
const FILE_WIDTH_MAX: usize = 90;

/// Ends a number format with a blank, which keeps figures clear of the next column and their
/// heading clear of its filter button. LibreOffice draws an indent unevenly.
const RIGHT_MARGIN: &str = "_W_.";

/// Room for the filter button beside a heading.
const HEADING_MARGIN: usize = 3;

pub fn build(tables: &[Table]) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    for table in tables {
        fill(workbook.add_worksheet(), table)?;
    }
    workbook.save_to_buffer()
}

fn fill(sheet: &mut Worksheet, table: &Table) -> Result<(), XlsxError> {
    sheet.set_name(table.title)?.set_freeze_panes(1, 0)?;
    sheet.set_landscape().set_print_fit_to_pages(1, 0).set_repeat_rows(0, 0)?;
    let heading = Format::new()
        .set_bold()
        .set_background_color(Color::RGB(0xE8EDF2))
        .set_border_bottom(FormatBorder::Thin);

    for (column, name) in (0u16..).zip(table.header) {
        let cells = || table.rows.iter().map(|row| &row[usize::from(column)]);
        let widest = cells().map(width).chain([name.len() + HEADING_MARGIN]).max();
        let width_max = if *name == "file" { FILE_WIDTH_MAX } else { WIDTH_MAX };
        sheet.set_column_width(column, (widest.unwrap_or_default().min(width_max) + 2) as f64)?;
        let heading = match cells().any(|cell| matches!(cell, Cell::Number(_))) {
            true => heading
                .clone()
                .set_align(FormatAlign::Right)
                .set_num_format(format!("@{RIGHT_MARGIN}")),
            false => heading.clone(),
        };
        sheet.write_string_with_format(0, column, *name, &heading)?;
    }
    for (row, cells) in (1..).zip(&table.rows) {
        let is_grand_total = table.header[1] == "by" && cells[1] == "currency".into();
        let style = if is_grand_total { Format::new().set_bold() } else { Format::new() };
        for ((column, cell), name) in (0..).zip(cells).zip(table.header) {
            let style = style.clone().set_align(FormatAlign::Top);
            let style = if ["why", "details", "note"].contains(name) {
                style.set_text_wrap()
            } else {
                style
            };
            write(sheet, row, column, cell, style)?;
        }
    }
    sheet.autofilter(0, 0, table.rows.len() as u32, table.header.len() as u16 - 1)?;
    Ok(())
}

fn write(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    cell: &Cell,
    style: Format,
) -> Result<(), XlsxError> {
    match cell {
        Cell::Empty => return Ok(()),
        // The text format keeps `0042` and `=1+1` as they are even when someone edits the cell.
        Cell::Text { text, .. } => {
            sheet.write_string_with_format(row, column, text, &style.set_num_format("@"))?
        }
        Cell::Date(date) => {
            let (month, day) = (date.month().unsigned_abs(), date.day().unsigned_abs());
            let style = style.set_num_format("yyyy-mm-dd").set_align(FormatAlign::Left);
            match ExcelDateTime::from_ymd(date.year().unsigned_abs(), month, day) {
                Ok(date) => sheet.write_datetime_with_format(row, column, date, &style)?,
                // Excel's calendar starts in 1900.
                Err(_) => sheet.write_string(row, column, date.to_string())?,
            }
        }
        Cell::Number(number) => {
            let decimals = "0".repeat(number.scale() as usize);
            let layout = format!("#,##0.{decimals}");
            let style =
                style.set_num_format(layout.trim_end_matches('.').to_owned() + RIGHT_MARGIN);
            sheet.write_number_with_format(
                row,
                column,
                number.to_f64().unwrap_or(f64::NAN),
                &style,
            )?
        }
    };
    Ok(())
}

fn width(cell: &Cell) -> usize {
    match cell {
        Cell::Empty => 0,
        Cell::Text { text, .. } => text.chars().count(),
        Cell::Date(_) => "2026-03-04".len(),
        // With thousands separators and the margin.
        Cell::Number(number) => number.to_string().len() * 4 / 3 + 2,
    }
}
