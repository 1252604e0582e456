//! Talks to Arena for your bot: reads its requests, and keeps one bot for each match.
//! You do not need to edit this file.
#![allow(dead_code)]

use std::collections::HashMap;
use std::fmt::Display;
use std::iter::Peekable;
use std::str::Chars;

/// What your bot must be able to do.
pub trait Player {
    type View: for<'a> From<&'a Json>;
    /// A move, which is displayed as JSON.
    type Action: Display;

    /// Makes the bot for one match. `params` are the bot's own in the league's config.
    fn new(rng: Rng, params: &Json) -> Self;
    /// Returns the bot's move. `seconds_left` is the CPU time that remains for this match.
    fn act(&mut self, view: &Self::View, seconds_left: f64) -> Self::Action;
    /// Called before `act` for each new public event, such as `event["type"].text() == "bid"`.
    fn observe(&mut self, _event: &Json) {}
    /// Called with each seat's place when the match is over.
    fn finish(&mut self, _places: &[i32]) {}
}

/// Plays matches until Arena ends the program. Several are in progress at once.
pub fn play<Bot: Player>() {
    let mut bots: HashMap<u64, Bot> = HashMap::new();
    for line in std::io::stdin().lines() {
        let request = read_json(&mut line.unwrap().chars().peekable());
        let number = request["match"].number() as u64;
        let bot = bots
            .entry(number)
            .or_insert_with(|| Bot::new(Rng(request["seed"].number() as u64), &request["params"]));
        for event in request["events"].items() {
            bot.observe(event);
        }
        if request["over"].is_true() {
            if !request["places"].is_null() {
                bot.finish(&request["places"].ints());
            }
            bots.remove(&number);
        } else {
            let view = Bot::View::from(&request["view"]);
            println!("{}", bot.act(&view, request["seconds_left"].number()));
        }
    }
}

/// Random numbers (SplitMix64), seeded for one match and seat.
pub struct Rng(u64);

impl Rng {
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e3779b97f4a7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58476d1ce4e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d049bb133111eb);
        z ^ (z >> 31)
    }

    /// A number from 0 up to, but not including, 1.
    pub fn random(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// One of the items, which must not be empty.
    pub fn choice<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[(self.random() * items.len() as f64) as usize]
    }
}

/// A JSON value. A key that is missing gives `Null`.
#[derive(Clone, Debug)]
pub enum Json {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl std::ops::Index<&str> for Json {
    type Output = Json;

    fn index(&self, key: &str) -> &Json {
        let pairs = if let Json::Object(pairs) = self { &pairs[..] } else { &[] };
        pairs.iter().find(|pair| pair.0 == key).map_or(&Json::Null, |pair| &pair.1)
    }
}

impl Json {
    pub fn is_null(&self) -> bool {
        matches!(self, Json::Null)
    }
    pub fn is_true(&self) -> bool {
        matches!(self, Json::Bool(true))
    }
    pub fn number_or(&self, otherwise: f64) -> f64 {
        if let Json::Number(number) = self { *number } else { otherwise }
    }
    pub fn number(&self) -> f64 {
        self.number_or(0.0)
    }
    pub fn int(&self) -> i32 {
        self.number() as i32
    }
    pub fn text(&self) -> &str {
        if let Json::Text(text) = self { text } else { "" }
    }
    pub fn items(&self) -> &[Json] {
        if let Json::List(items) = self { items } else { &[] }
    }
    pub fn ints(&self) -> Vec<i32> {
        self.items().iter().map(Json::int).collect()
    }
}

/// Skips any separators, and returns the character after them.
fn peek(input: &mut Peekable<Chars>) -> char {
    while input.next_if(|c| matches!(c, ' ' | ',' | ':')).is_some() {}
    *input.peek().unwrap()
}

/// Reads one JSON value, which must be valid.
fn read_json(input: &mut Peekable<Chars>) -> Json {
    match peek(input) {
        '"' => Json::Text(read_string(input)),
        '[' => Json::List(read_items(input, read_json)),
        '{' => Json::Object(read_items(input, |input| (read_string(input), read_json(input)))),
        _ => {
            let word: String =
                std::iter::from_fn(|| input.next_if(|c| !matches!(c, ' ' | ',' | ']' | '}'))).collect();
            match word.as_str() {
                "null" => Json::Null,
                "true" | "false" => Json::Bool(word == "true"),
                _ => Json::Number(word.parse().unwrap()),
            }
        }
    }
}

/// Reads what stands between a pair of brackets.
fn read_items<T>(input: &mut Peekable<Chars>, read: fn(&mut Peekable<Chars>) -> T) -> Vec<T> {
    let mut items = Vec::new();
    input.next();
    while !matches!(peek(input), ']' | '}') {
        items.push(read(input));
    }
    input.next();
    items
}

/// Reads a JSON string. Arena writes \u only for control characters.
fn read_string(input: &mut Peekable<Chars>) -> String {
    let mut text = String::new();
    input.next();
    loop {
        text.push(match input.next().unwrap() {
            '"' => return text,
            '\\' => match input.next().unwrap() {
                'u' => u8::from_str_radix(&input.take(4).collect::<String>(), 16).unwrap() as char,
                other => "bfnrt".find(other).map_or(other, |at| b"\x08\x0c\n\r\t"[at] as char),
            },
            other => other,
        });
    }
}
