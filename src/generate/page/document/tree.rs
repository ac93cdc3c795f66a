//! A document as a tree of nodes: first checked, with its wordings, and then filled in, with one person's lines.

use super::MANUAL;
use super::template::{Block, Paint, Wordings};
use super::wording::{Line, Repetition, Scope, Values, Wording};
use crate::base::error::{Location, Result};
use crate::generate::page::template::{Typeface, require_full_row};
use crate::generate::page::text::Align;

/// How text is set. What a block does not say, it takes from the block around it.
#[derive(Clone, Copy)]
pub(super) struct Look {
    /// In points.
    pub size: f32,
    pub bold: bool,
    /// `None` for the style's.
    pub font: Option<Typeface>,
    /// `None` for black.
    pub color: Option<Paint>,
    pub align: Align,
    /// Whether it is written by hand on a page that has handwriting.
    pub hand: bool,
}

impl Look {
    pub const PLAIN: Self = Self { size: 9.5, bold: false, font: None, color: None, align: Align::Start, hand: false };
}

/// The box around a block. Lengths are in points.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// `None` for the usual space, which the first block of a stack does not have.
    pub above: Option<f32>,
    /// A share of the room, or a weight among the blocks beside it.
    pub width: f32,
    pub side: Align,
    /// Whether it is no wider than its text.
    pub hug: bool,
    pub fill: Option<Paint>,
    pub border: Option<Paint>,
    pub padding: f32,
    pub radius: f32,
    pub foot: bool,
}

/// `T` is a [`Wording`], or the lines that it gave.
pub(super) struct Node<T> {
    pub content: Content<T>,
    pub look: Look,
    pub frame: Frame,
    pub location: Location,
    repetition: Repetition,
}

pub(super) type Filled = Node<Vec<Line>>;

pub(super) enum Content<T> {
    Text(T),
    Heading(T),
    Signature(T),
    /// Labels and values, and how many stand side by side if their labels are above them.
    Pairs(Vec<[T; 2]>, Option<usize>),
    Table(Vec<Column<T>>, Vec<TableRow<T>>),
    Stack(Vec<Node<T>>),
    Beside(Vec<Node<T>>),
    /// Filled in, it is a stack of the one that was chosen.
    OneOf(Vec<Node<T>>),
    Rule,
    /// Their height.
    Bars(f32),
}

pub(super) struct Column<T> {
    pub label: T,
    pub width: f32,
    pub align: Align,
}

pub(super) struct TableRow<T> {
    pub cells: Vec<T>,
    pub bold: bool,
    repetition: Repetition,
}

impl Node<Wording> {
    /// Checks the `blocks` under the key `key`, which stand in a block that has the look `outer`.
    pub fn all(blocks: &[Block], key: &str, outer: Look, scope: Scope<'_>, location: &Location) -> Result<Vec<Self>> {
        let nodes =
            blocks.iter().enumerate().map(|(at, block)| Self::new(block, outer, scope, location.entry(key, at)));
        nodes.collect()
    }

    fn new(block: &Block, outer: Look, scope: Scope<'_>, location: Location) -> Result<Self> {
        let (repetition, scope) = Repetition::new(block.each.as_deref(), block.when.as_deref(), scope, &location)?;
        let look = Look {
            size: block.size.unwrap_or(outer.size),
            bold: block.bold.unwrap_or(outer.bold),
            font: block.font.or(outer.font),
            color: block.color.or(outer.color),
            align: block.align.unwrap_or(outer.align),
            hand: block.hand.unwrap_or(outer.hand),
        };
        let Block { above, side, hug, fill, border, radius, foot, .. } = *block;
        let padding = block.padding.unwrap_or(if fill.or(border).is_some() { 8.0 } else { 0.0 });
        let frame = Frame { above, width: block.width.unwrap_or(1.0), side, hug, fill, border, padding, radius, foot };
        location.key("size").within(look.size, 5.0, 100.0)?;
        location.key("width").within(frame.width, 0.01, 1000.0)?;
        for (key, length) in
            [("above", above), ("padding", Some(padding)), ("radius", Some(radius)), ("bars", block.bars)]
        {
            location.key(key).within(length.unwrap_or(0.0), 0.0, 400.0)?;
        }
        Ok(Self { content: content(block, look, scope, &location)?, look, frame, location, repetition })
    }

    /// Whether it, or anything in it, may be written by hand.
    pub fn is_handwritten(&self) -> bool {
        self.look.hand || self.children().iter().any(Self::is_handwritten)
    }

    /// One person's copy of `nodes`, without those that have nothing to show.
    pub fn fill_all(nodes: &[Self], values: Values<'_>) -> Vec<Filled> {
        nodes.iter().enumerate().flat_map(|(at, node)| node.fill(values.at(at))).collect()
    }

    fn fill(&self, values: Values<'_>) -> Vec<Filled> {
        let node = |values| {
            let (look, frame, location) = (self.look, self.frame, self.location.clone());
            Some(Node { content: self.fill_content(values)?, look, frame, location, repetition: Repetition::default() })
        };
        self.repetition.instances(values).into_iter().filter_map(node).collect()
    }

    fn fill_content(&self, values: Values<'_>) -> Option<Content<Vec<Line>>> {
        fn filled<T>(list: Vec<T>) -> Option<Vec<T>> {
            (!list.is_empty()).then_some(list)
        }
        Some(match &self.content {
            Content::Text(wording) => Content::Text(filled(wording.write(values))?),
            Content::Heading(wording) => Content::Heading(filled(wording.write(values))?),
            Content::Signature(wording) => Content::Signature(filled(wording.write(values))?),
            Content::Pairs(pairs, across) => {
                let pair = |(at, [label, value]): (usize, &[Wording; 2])| {
                    Some([label.write(values.at(at)), filled(value.write(values.at(at).at(1)))?])
                };
                Content::Pairs(filled(pairs.iter().enumerate().filter_map(pair).collect())?, *across)
            }
            Content::Table(columns, rows) => {
                let column = |own: &Column<Wording>| Column {
                    label: own.label.write(values),
                    width: own.width,
                    align: own.align,
                };
                let rows = rows.iter().enumerate().flat_map(|(at, row)| row.fill(values.at(at)));
                Content::Table(columns.iter().map(column).collect(), rows.collect())
            }
            Content::Stack(nodes) => Content::Stack(filled(Self::fill_all(nodes, values))?),
            Content::Beside(nodes) => Content::Beside(filled(Self::fill_all(nodes, values))?),
            Content::OneOf(nodes) => {
                Content::Stack(filled(values.seed.stream("one of").pick(nodes).fill(values.at(0)))?)
            }
            Content::Rule => Content::Rule,
            Content::Bars(height) => Content::Bars(*height),
        })
    }
}

impl TableRow<Wording> {
    fn fill(&self, values: Values<'_>) -> Vec<TableRow<Vec<Line>>> {
        let row = |values: Values<'_>| {
            let cells = self.cells.iter().enumerate().map(|(at, cell)| cell.write(values.at(at))).collect();
            TableRow { cells, bold: self.bold, repetition: Repetition::default() }
        };
        self.repetition.instances(values).into_iter().map(row).collect()
    }
}

impl<T> Node<T> {
    fn children(&self) -> &[Self] {
        match &self.content {
            Content::Stack(nodes) | Content::Beside(nodes) | Content::OneOf(nodes) => nodes,
            _ => &[],
        }
    }

    /// Its texts and those of the nodes in it, in reading order.
    pub fn texts(&self) -> Vec<&T> {
        match &self.content {
            Content::Text(text) | Content::Heading(text) | Content::Signature(text) => vec![text],
            Content::Pairs(pairs, _) => pairs.iter().flatten().collect(),
            Content::Table(columns, rows) => {
                columns.iter().map(|column| &column.label).chain(rows.iter().flat_map(|row| &row.cells)).collect()
            }
            _ => self.children().iter().flat_map(Self::texts).collect(),
        }
    }
}

fn content(block: &Block, look: Look, scope: Scope<'_>, location: &Location) -> Result<Content<Wording>> {
    let wording = |key: &str, wordings: &Wordings| Wording::of_one(wordings, scope, &location.key(key));
    let mut given = Vec::new();
    if let Some(text) = &block.text {
        given.push(Content::Text(wording("text", text)?));
    }
    if !block.prose.is_empty() {
        given.push(Content::Text(Wording::new(&block.prose, scope, &location.key("prose"))?));
    }
    if let Some(heading) = &block.heading {
        given.push(Content::Heading(wording("heading", heading)?));
    }
    if let Some(name) = &block.signature {
        let is_one_value = crate::base::text::regex!(r"^\{[^{}|]+\}$").is_match(name);
        location.key("signature").require(
            is_one_value,
            "a signature is exactly one value",
            "write it like \"{name}\"",
        )?;
        given.push(Content::Signature(wording("signature", &Wordings::One(name.clone()))?));
    }
    if !block.pairs.is_empty() {
        location.key("across").within(block.across.unwrap_or(1), 1, 12)?;
        let pair = |[label, value]: &[Wordings; 2]| Ok([wording("pairs", label)?, wording("pairs", value)?]);
        given.push(Content::Pairs(block.pairs.iter().map(pair).collect::<Result<_>>()?, block.across));
    }
    if !block.columns.is_empty() {
        given.push(table(block, scope, location)?);
    }
    type Container = fn(Vec<Node<Wording>>) -> Content<Wording>;
    let containers: [(&str, &[Block], Container); 3] = [
        ("blocks", &block.blocks, Content::Stack),
        ("beside", &block.beside, Content::Beside),
        ("one_of", &block.one_of, Content::OneOf),
    ];
    for (key, blocks, container) in containers.into_iter().filter(|(_, blocks, _)| !blocks.is_empty()) {
        given.push(container(Node::all(blocks, key, look, scope, location)?));
    }
    if block.rule {
        given.push(Content::Rule);
    }
    given.extend(block.bars.map(Content::Bars));

    let has_stray_key =
        (!block.rows.is_empty() && block.columns.is_empty()) || (block.across.is_some() && block.pairs.is_empty());
    location.require(!has_stray_key, "`rows` goes with `columns`, and `across` with `pairs`", MANUAL)?;
    let not_one = "a block has exactly one of `text`, `prose`, `heading`, `signature`, `pairs`, `columns`, `blocks`, \
                   `beside`, `one_of`, `rule` and `bars`";
    given.pop().filter(|_| given.is_empty()).ok_or_else(|| location.error(not_one, MANUAL))
}

fn table(block: &Block, scope: Scope<'_>, location: &Location) -> Result<Content<Wording>> {
    let (mut columns, mut rows) = (Vec::new(), Vec::new());
    for (at, column) in block.columns.iter().enumerate() {
        let location = location.entry("columns", at);
        location.key("width").within(column.width, 0.01, 1000.0)?;
        let label = Wording::of_one(&Wordings::One(column.label.clone()), scope, &location)?;
        columns.push(Column { label, width: column.width, align: column.align });
    }
    for (at, row) in block.rows.iter().enumerate() {
        let location = location.entry("rows", at);
        require_full_row(row.cells.len(), columns.len(), &location)?;
        let (repetition, scope) = Repetition::new(row.each.as_deref(), row.when.as_deref(), scope, &location)?;
        let cells = row.cells.iter().map(|cell| Wording::of_one(cell, scope, &location)).collect::<Result<_>>()?;
        rows.push(TableRow { cells, bold: row.bold, repetition });
    }
    Ok(Content::Table(columns, rows))
}
