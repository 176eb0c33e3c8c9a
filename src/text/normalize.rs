//! Removes differences that a reader cannot see, and those that a model should not.

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick, is_nfkc_quick};

use super::tokenised::is_tokenised;

/// One line of composed characters with single spaces, as text is stored and shown.
pub fn tidy(text: &str) -> String {
    let bytes = text.as_bytes();
    let plain = bytes.iter().fold(true, |plain, byte| plain & (b' '..=b'~').contains(byte));
    if plain && !text.contains("  ") {
        return text.trim().into();
    }
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_whitespace() || c.is_control() {
            if !line.is_empty() && !line.ends_with(' ') {
                line.push(' ');
            }
        } else if !matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}') {
            line.push(c);
        }
    }
    line.truncate(line.trim_end().len());
    if is_nfc_quick(line.chars()) == IsNormalized::Yes { line } else { line.nfc().collect() }
}

/// Lower case, compatibility forms and straight quotes, as text is compared and tokenised.
pub fn fold(text: &str) -> String {
    if is_tokenised(text) {
        return text.into();
    } else if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    let push = |c: char| match c {
        '\0'..='\x7f' => folded.push(c.to_ascii_lowercase()),
        '‘' | '’' => folded.push('\''),
        '“' | '”' => folded.push('"'),
        '가'..='힣' => folded.push(c),
        _ => folded.extend(c.to_lowercase()),
    };
    if is_nfkc_quick(text.chars()) == IsNormalized::Yes {
        text.chars().for_each(push);
    } else {
        text.nfkc().for_each(push);
    }
    folded
}

/// For a cell of CSV: a spreadsheet would run text that opens like a formula.
pub fn inert(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula || text.starts_with(['\t', '\r']) { format!("'{text}") } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_differences_go() {
        assert_eq!(tidy(" a\u{a0} b\u{200b}c\r\n\td "), "a bc d");
        assert_eq!(tidy("\u{1112}\u{1161}\u{11ab} cafe\u{301}"), "한 café");
        assert_eq!(fold("“Ｔokyo’s” ÉTÉ 서울"), "\"tokyo's\" été 서울");
    }
}
