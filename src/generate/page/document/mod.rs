//! Documents such as a statement, a letter or a chat: blocks of text that flow down a page.
//!
//! A form is laid out once and then filled in. A document's lines and rows depend on its values, so each person's copy
//! is first written out, and then laid out.

mod flow;
mod paragraph;
mod tables;
mod template;
mod tree;
mod wording;

use flow::Flow;
use template::DocumentTemplate;
use tree::{Filled, Look, Node};
use wording::{Scope, Values, Wording};

use super::binding::Subject;
use super::display::{FieldLabel, Item};
use super::hand::Hand;
use super::render_context::RenderContext;
use super::template::{Style, require_page};
use super::transcript::Label;
use crate::base::error::{Location, Result};
use crate::base::layered::Layered;
use crate::base::seed::Seed;
use crate::generate::locale::Pack;
use crate::generate::people::Person;

/// The key that makes a template a document.
pub(super) const BLOCKS_KEY: &str = "block";
const MANUAL: &str = "see `privforge manual documents`";
/// A copy that is too long for its page is set again at each of these shares of its sizes.
const SCALES: [f32; 5] = [1.0, 0.93, 0.86, 0.79, 0.72];

pub(super) struct Document {
    pub name: String,
    /// In points. A page that is trimmed may be shorter.
    pub size: [f32; 2],
    pub is_handwritten: bool,
    /// Whether its handwriting is an office's, and not the person's.
    pub is_by_office: bool,
    is_trimmed: bool,
    style: Style,
    nodes: Vec<Node<Wording>>,
    location: Location,
}

/// A value on one person's copy.
pub(crate) struct ShownValue {
    /// As a template names it.
    pub key: String,
    pub text: String,
}

/// One person's copy, laid out.
pub(super) struct Sheet {
    pub size: [f32; 2],
    /// Fills, borders and rules, which lie under the text.
    pub grounds: Vec<Item>,
    /// In reading order.
    pub pieces: Vec<Piece>,
}

pub(super) enum Piece {
    Printed(Item, Label),
    /// With the key of its value.
    Field(Item, String),
    Space(&'static str),
    EndLine,
}

impl Piece {
    pub fn field(&self) -> Option<&FieldLabel> {
        if let Self::Field(item, _) = self { item.field_label.as_ref() } else { None }
    }
}

impl Document {
    pub fn read(layered: &Layered<'_>, location: &Location, pack: &Pack) -> Result<Self> {
        let DocumentTemplate { name, language, size, trim, office, style, block } = layered.read()?;
        require_page(size, &style, location)?;
        location.key(BLOCKS_KEY).filled(&block)?;
        let scope = Scope { pack, language: &language, list: None };
        let nodes = Node::all(&block, BLOCKS_KEY, Look::PLAIN, scope, location)?;
        let is_handwritten = nodes.iter().any(Node::is_handwritten);
        Ok(Self {
            name,
            size,
            is_handwritten,
            is_by_office: office,
            is_trimmed: trim,
            style,
            nodes,
            location: location.clone(),
        })
    }

    /// Whether it has other editions.
    pub fn varies(&self) -> bool {
        self.style.vary
    }

    /// What the copy of `person`, who is the person `index`, says. No page setting changes that.
    fn fill(&self, index: u64, person: &Person, context: &RenderContext) -> Vec<Filled> {
        let (paperwork, affairs) =
            (context.people.paperwork(index, person), context.people.affairs(index, person, &self.name));
        let subject = Subject::new(person, &paperwork).with_affairs(Some(&affairs));
        let formats = &context.people.pack.settings.formats;
        Node::fill_all(&self.nodes, Values { subject: &subject, formats, entry: None, seed: self.seed(index, context) })
    }

    fn seed(&self, index: u64, context: &RenderContext) -> Seed {
        context.seed.named("documents").named(&self.name).at(index)
    }

    pub fn values(&self, index: u64, context: &RenderContext) -> Vec<ShownValue> {
        let nodes = self.fill(index, &context.people.person(index), context);
        let mut values = Vec::new();
        for line in nodes.iter().flat_map(Node::texts).flatten() {
            let shown = line.values.iter().map(|(key, bytes)| (key.clone(), line.text[bytes.clone()].to_owned()));
            values.extend(shown.map(|(key, text)| ShownValue { key, text }));
        }
        values
    }

    /// `edition` seeds a style other than the template's own.
    pub fn lay_out(
        &self,
        index: u64,
        person: &Person,
        edition: Option<Seed>,
        hand: Option<&Hand>,
        context: &RenderContext,
    ) -> Result<Sheet> {
        let nodes = self.fill(index, person, context);
        let style = edition.map_or_else(|| self.style.clone(), |seed| self.style.varied(seed));
        for scale in SCALES {
            let flow = Flow::new(&style, self.size[0], scale, hand, self.seed(index, context), &context.fonts);
            if let Some(sheet) = flow.page(&nodes, self.size[1], self.is_trimmed)? {
                return Ok(sheet);
            }
        }
        let problem = format_args!("the copy of {} is too long for its page, even in smaller type", person.id);
        Err(self.location.error(problem, "remove a block, or raise `size`"))
    }
}
