//! Finds dates in a response, in any common spelling.

use std::collections::{HashMap, HashSet};

use chrono::NaiveDate;

use crate::base::text::{self, regex};

/// One way to read a date. `03/04/1990` has two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct WrittenDate {
    /// Under 100 if it was written with two digits.
    year: u32,
    month: u32,
    day: u32,
}

impl WrittenDate {
    /// Its digits with the month first, with the day first, and with the year first.
    pub fn digits(self) -> [String; 3] {
        let Self { year, month, day } = self;
        [format!("{month:02}{day:02}{year}"), format!("{day:02}{month:02}{year}"), format!("{year}{month:02}{day:02}")]
    }

    /// Whether it stands for `date`, whose year is whole.
    pub fn means(self, date: Self) -> bool {
        self == date || self == Self { year: date.year % 100, ..date }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Number {
        value: u32,
        digits: usize,
    },
    Month(u32),
    /// A day in words.
    Day(u32),
    Thousand,
    /// Anything that cannot stand inside a date.
    Other,
}

/// The words of dates, in all languages.
pub(super) struct Calendar {
    /// Each is one word, or two with a space between.
    names: HashMap<String, Token>,
    fillers: HashSet<String>,
}

impl Calendar {
    /// `months` and `days` have the names of each, from the first.
    pub fn new(months: &[Vec<String>], days: &[Vec<String>], fillers: &[String]) -> Self {
        let mut names = HashMap::from([("thousand".to_owned(), Token::Thousand)]);
        for (lists, token) in [(days, Token::Day as fn(u32) -> Token), (months, Token::Month)] {
            for (number, list) in (1..).zip(lists) {
                names.extend(list.iter().map(|name| (simple(name).replace('-', " "), token(number))));
            }
        }
        Self { names, fillers: fillers.iter().map(|word| simple(word)).collect() }
    }

    /// Each reading of each date in `text`.
    pub fn dates_in(&self, text: &str) -> Vec<WrittenDate> {
        let tokens = self.tokens(text);
        (0..tokens.len()).flat_map(|start| dates_at(&tokens[start..])).map(|(date, _)| date).collect()
    }

    /// The readings of `text` if it is one date with a whole year, and nothing else.
    pub fn read(&self, text: &str) -> Vec<WrittenDate> {
        let tokens = self.tokens(&regex!(r"[T ][0-9]{2}:[0-9]{2}.*$").replace(text, ""));
        let whole = dates_at(&tokens).into_iter().filter(|(date, rest)| rest.is_empty() && date.year >= 1000);
        whole.map(|(date, _)| date).collect()
    }

    fn tokens(&self, text: &str) -> Vec<Token> {
        let word = regex!(
            r"[0-9]+|[〇零一二三四五六七八九十]+|[\p{Han}\p{Hangul}\p{Hiragana}]|[\p{L}\p{M}--\p{Han}\p{Hangul}\p{Hiragana}]+"
        );
        let text = simple(text);
        let mut words = word.find_iter(&text).map(|word| word.as_str()).peekable();
        let mut tokens = Vec::new();
        while let Some(word) = words.next() {
            if let Some(pair) = words.peek().and_then(|next| self.names.get(&format!("{word} {next}"))) {
                tokens.push(*pair);
                words.next();
            } else if let Some(token) = self.names.get(word).copied().or_else(|| number(word)) {
                tokens.push(token);
            } else if !self.fillers.contains(word) {
                tokens.push(Token::Other);
            }
        }
        tokens
    }
}

fn simple(text: &str) -> String {
    text::without_optional_marks(&text::plain(text))
}

/// In digits, or in Chinese numerals: 一九九〇 or 二十一.
fn number(word: &str) -> Option<Token> {
    let digit = |c: char| {
        c.to_digit(10)
            .or_else(|| "〇一二三四五六七八九".chars().zip(0..).find(|(own, _)| *own == c).map(|(_, value)| value))
    };
    let value = |digits: &str| {
        digits.replace('零', "〇").chars().try_fold(0_u32, |value, c| value.checked_mul(10)?.checked_add(digit(c)?))
    };
    match word.split_once('十') {
        Some((tens, units)) => {
            Some(Token::Number { value: value(tens)?.clamp(1, 9) * 10 + value(units)?.min(9), digits: 2 })
        }
        None => Some(Token::Number { value: value(word)?, digits: word.chars().count() }),
    }
}

/// Each value that some tokens may start with, and the tokens after it.
type Starts<'a> = Vec<(u32, &'a [Token])>;
type Field = for<'a> fn(&'a [Token]) -> Starts<'a>;

/// Each date that `tokens` may start with, and the tokens after it.
fn dates_at(tokens: &[Token]) -> Vec<(WrittenDate, &[Token])> {
    // The fields in the order of writing, and where the year, the month and the day are among them.
    const ORDERS: [([Field; 3], [usize; 3]); 4] = [
        ([whole_years, months, days], [0, 1, 2]),
        ([whole_years, days, named_months], [0, 2, 1]),
        ([days, months, years], [2, 1, 0]),
        ([months, days, years], [2, 0, 1]),
    ];
    let mut found = Vec::new();
    for ([first, second, third], places) in ORDERS {
        for (a, rest) in first(tokens) {
            for (b, rest) in second(rest) {
                found.extend(third(rest).into_iter().map(|(c, rest)| (places.map(|at| [a, b, c][at]), rest)));
            }
        }
    }
    if let [Token::Number { value, digits: 8 }, rest @ ..] = tokens {
        let (front, back) = (value / 10_000, value % 10_000);
        let readings =
            [[front, back / 100, back % 100], [back, front / 100, front % 100], [back, front % 100, front / 100]];
        found.extend(readings.into_iter().filter(|[year, ..]| *year >= 1000).map(|date| (date, rest)));
    }
    found.retain(|([year, month, day], _)| {
        *year < 3000 && NaiveDate::from_ymd_opt(*year as i32, *month, *day).is_some()
    });
    found.into_iter().map(|([year, month, day], rest)| (WrittenDate { year, month, day }, rest)).collect()
}

fn days(tokens: &[Token]) -> Starts<'_> {
    match tokens {
        // "twenty-first", once "twenty" has been written in digits.
        [Token::Number { value: tens @ (20 | 30), .. }, Token::Day(units), rest @ ..] => vec![(tens + units, rest)],
        [Token::Number { value, digits: 1 | 2 } | Token::Day(value), rest @ ..] => vec![(*value, rest)],
        _ => Vec::new(),
    }
}

fn months(tokens: &[Token]) -> Starts<'_> {
    match tokens {
        [Token::Number { value, digits: 1 | 2 }, rest @ ..] => vec![(*value, rest)],
        _ => named_months(tokens),
    }
}

fn named_months(tokens: &[Token]) -> Starts<'_> {
    match tokens {
        [Token::Month(value), rest @ ..] => vec![(*value, rest)],
        _ => Vec::new(),
    }
}

fn years(tokens: &[Token]) -> Starts<'_> {
    match (whole_years(tokens), tokens) {
        (whole, [Token::Number { value, digits: 2 }, rest @ ..]) if whole.is_empty() => vec![(*value, rest)],
        (whole, _) => whole,
    }
}

/// In four digits, or as it is spoken: "nineteen ninety", "nineteen oh five", "two thousand and one".
fn whole_years(tokens: &[Token]) -> Starts<'_> {
    use Token::{Number, Other, Thousand};
    match tokens {
        [Number { value, digits: 4 }, rest @ ..] => vec![(*value, rest)],
        [
            Number { value: century @ (19 | 20), .. },
            Number { value: 0, digits: 1 },
            Number { value, digits: 1 },
            rest @ ..,
        ]
        | [Number { value: century @ (19 | 20), .. }, Number { value, digits: 2 }, rest @ ..] => {
            vec![(100 * century + value, rest)]
        }
        [Number { value: 2, .. }, Thousand, Number { value, digits: 1 | 2 }, rest @ ..]
        | [Number { value: 2, .. }, Thousand, Other, Number { value, digits: 1 | 2 }, rest @ ..] => {
            vec![(2000 + value, rest)]
        }
        [Number { value: 2, .. }, Thousand, rest @ ..] => vec![(2000, rest)],
        _ => Vec::new(),
    }
}
