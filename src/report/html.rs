//! The report as one page, which loads nothing else and runs no script.

use anyhow::Result;

use super::plot::{Plot, colour};
use super::sheet::Sheet;

const STYLE: &str = "
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 1040px; margin: 2em auto; padding: 0 1em }
h2 { margin: 2em 0 0 }
p, small { color: #555 }
.table { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em .7em; border-bottom: 1px solid #e4e4e4; text-align: right }
th { border-bottom-color: #888 }
td { white-space: nowrap }
.text { text-align: left; white-space: normal; overflow-wrap: break-word; max-width: 22em }
.plots { display: flex; flex-wrap: wrap; gap: 1em 2em }
figure { margin: 0 0 1em; width: 480px; max-width: 100% }
figcaption { font-weight: 600; text-align: center }
svg { width: 100%; height: auto }
ul { list-style: none; margin: 0; padding: 0; text-align: center; font-size: 13px }
li { display: inline-block; margin: 0 .6em; overflow-wrap: anywhere }
li i { display: inline-block; width: 1.2em; height: .3em; margin-right: .3em; vertical-align: middle }
";

fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(text).into()
}

fn figure(plot: &Plot) -> Result<String> {
    let entry = |(at, line): (usize, &(String, _))| {
        format!("<li><i style=\"background:{}\"></i>{}</li>", colour(at), escape(&line.0))
    };
    let legend = String::from_iter(plot.lines.iter().enumerate().map(entry));
    Ok(format!("<figure><figcaption>{}</figcaption>{}<ul>{legend}</ul></figure>\n", plot.title, plot.svg()?))
}

fn table(sheet: &Sheet) -> String {
    let row = |tag: &str, cells: Vec<(String, Option<String>)>| {
        let cell = |(at, (value, interval)): (usize, (String, Option<String>))| {
            let class = if at < sheet.text_columns() { " class=\"text\"" } else { "" };
            format!(
                "<{tag}{class}>{value}{}</{tag}>",
                interval.map_or(String::new(), |ends| format!(" <small>{ends}</small>"))
            )
        };
        format!("<tr>{}</tr>\n", String::from_iter(cells.into_iter().enumerate().map(cell)))
    };
    let header = row("th", sheet.header.iter().map(|name| (escape(name), None)).collect());
    let rows = sheet.rows.iter().map(|cells| row("td", cells.iter().map(|cell| cell.shown(escape)).collect()));
    format!("<div class=\"table\"><table>\n{header}{}</table></div>\n", String::from_iter(rows))
}

pub fn page<'a>(title: &str, sheets: impl Iterator<Item = &'a Sheet>) -> Result<String> {
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n"
    );
    for sheet in sheets {
        let plots = sheet.plots.iter().map(figure).collect::<Result<String>>()?;
        page += &format!("<h2>{}</h2>\n<p>{}</p>\n<div class=\"plots\">{plots}</div>\n", sheet.title, sheet.note);
        if !sheet.only_plotted {
            page += &table(sheet);
        }
    }
    Ok(page + "</html>\n")
}
