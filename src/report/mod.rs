//! Results as tables and plots for people to read.

mod analyses;
pub mod dataset;
pub mod files;
mod html;
mod latex;
mod paired;
pub mod paraphrases;
mod plot;
pub mod runs;
mod seeds;
mod sheet;
mod stances;
mod training;

use comfy_table::{CellAlignment, Table, presets};

/// Formats a Markdown table, which also reads well on a terminal. The first `words` columns hold text, and the rest
/// hold numbers.
fn table(header: &[&str], words: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::ASCII_MARKDOWN).set_header(header).add_rows(rows);
    table.column_iter_mut().skip(words).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.to_string()
}
