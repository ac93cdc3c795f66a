//! Page images with exact ground truth: template, layout, display list, pixels and polygons, capture, encoding.

mod alteration;
mod binding;
mod blank;
mod board;
mod canvas;
mod capture;
mod decode;
mod deflate;
mod display;
mod document;
mod encode;
mod filling;
mod form;
mod hand;
mod import;
mod jpeg;
mod labels;
mod layout;
mod localise;
mod noise;
mod overlay;
mod page_row;
mod palette;
mod picture;
mod piece;
mod planes;
mod preview;
mod privacy;
mod raster;
mod render_context;
mod slot;
mod template;
mod text;
mod transcript;
mod truth;
mod turn;
mod variation;

pub(crate) use alteration::{Alteration, Mask};
pub(crate) use binding::{Key, Subject};
pub(crate) use board::{Block, Look, OBJECTS_A_COLUMN, Panel, Photography, Scene, Setting};
pub(crate) use document::ShownValue;
pub(crate) use encode::ImageFormat;
pub use form::builtin_templates;
pub(crate) use form::{Form, builtin_documents, builtin_forms};
pub(crate) use import::Glossary;
pub use import::{
    FormLanguage, ImportModel, ImportOptions, Imported, ImportedField, import_template, import_template_with_progress,
};
pub(crate) use labels::{builtin_labels, missing_label};
pub(crate) use page_row::{Capture, DrawnPage, Fill, PageRow, View, Writing};
pub(crate) use picture::{Pictures, each_picture};
pub(crate) use planes::Pixels;
pub(crate) use privacy::{HARMLESS_PREFIX, Privacy};
pub(crate) use render_context::{Mode, PageSettings, RenderContext, STRONGEST};
pub(crate) use text::Fonts;
pub use transcript::Span;
pub(crate) use truth::Field as FieldRow;

#[cfg(test)]
mod tests;
