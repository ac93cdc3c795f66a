//! Shapes one line: bidirectional order, then a font for each run, then harfrust.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::PoisonError;

use foldhash::fast::RandomState;
use harfrust::{Buffer, ShapeOptions, ShaperFont};
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_script::{Script, UnicodeScript};
use unicode_segmentation::UnicodeSegmentation;

use super::Unprintable;
use super::fonts::{Extent, FontRole, Fonts};
use crate::base::text::regex;
use crate::generate::locale::Direction;
use crate::generate::page::display::Glyph;

#[derive(Clone)]
pub(super) struct Shaped {
    /// In ems from the line's left end.
    pub glyph: Glyph,
    pub advance: f32,
}

/// Glyphs from left to right.
#[derive(Clone)]
pub(super) struct ShapedLine {
    pub glyphs: Vec<Shaped>,
    /// Holds both the advance and all the ink.
    pub extent: Extent,
}

/// Text that one font shapes in one direction.
struct Run {
    range: Range<usize>,
    face: usize,
    script: Script,
}

/// The lines of about one page.
const MOST_RECENT_LINES: usize = 400;

pub(super) type RecentLines = HashMap<(String, FontRole), ShapedLine, RandomState>;

impl Fonts {
    pub(super) fn shape(&self, text: &str, role: FontRole) -> Result<ShapedLine, Unprintable> {
        let recent = &self.lines[rayon::current_thread_index().unwrap_or(0) % self.lines.len()];
        let key = (text.to_owned(), role);
        if let Some(line) = recent.lock().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(line.clone());
        }
        let line = self.shape_anew(text, role)?;
        let mut recent = recent.lock().unwrap_or_else(PoisonError::into_inner);
        if recent.len() >= MOST_RECENT_LINES {
            recent.clear();
        }
        recent.insert(key, line.clone());
        Ok(line)
    }

    fn shape_anew(&self, text: &str, role: FontRole) -> Result<ShapedLine, Unprintable> {
        let mut line = ShapedLine { glyphs: Vec::with_capacity(text.len()), extent: Extent::default() };
        let mut pen = 0.0;
        for (range, right_to_left) in directional_runs(text, self.direction) {
            let mut runs = self.font_runs(text, range, role)?;
            if right_to_left {
                runs.reverse();
            }
            for run in runs {
                self.shape_run(text, &run, right_to_left, role, &mut pen, &mut line)?;
            }
        }
        line.extent.right = line.extent.right.max(pen);
        Ok(line)
    }

    fn font_runs(&self, text: &str, range: Range<usize>, role: FontRole) -> Result<Vec<Run>, Unprintable> {
        let mut runs: Vec<Run> = Vec::new();
        for (at, cluster) in text[range.clone()].grapheme_indices(true) {
            let range = range.start + at..range.start + at + cluster.len();
            let covers = |face: &usize| cluster.chars().all(|c| self.faces[*face].has(c) || is_invisible(c));
            let script = cluster
                .chars()
                .map(|c| {
                    if !c.is_ascii() {
                        c.script()
                    } else if c.is_ascii_alphabetic() {
                        Script::Latin
                    } else {
                        Script::Common
                    }
                })
                .find(|script| !matches!(script, Script::Common | Script::Inherited));
            let stack = self.stack(role);
            let first_able = stack.iter().copied().find(covers);
            let face = match (runs.last(), first_able) {
                // A joiner belongs to the letters around it, whichever font lists it.
                (Some(run), _) if cluster.chars().all(is_invisible) => run.face,
                (_, Some(face)) => face,
                (_, None) => {
                    let in_no_font = cluster
                        .chars()
                        .find(|c| !is_invisible(*c) && stack.iter().all(|face| !self.faces[*face].has(*c)));
                    return Err(Unprintable::NoGlyph(in_no_font.or(cluster.chars().next()).unwrap_or_default()));
                }
            };
            match runs.last_mut() {
                Some(run)
                    if run.face == face
                        && script.is_none_or(|script| [script, Script::Common].contains(&run.script)) =>
                {
                    run.range.end = range.end;
                    run.script = script.unwrap_or(run.script);
                }
                _ => runs.push(Run { range, face, script: script.unwrap_or(Script::Common) }),
            }
        }
        Ok(runs)
    }

    fn shape_run(
        &self,
        text: &str,
        run: &Run,
        right_to_left: bool,
        role: FontRole,
        pen: &mut f32,
        line: &mut ShapedLine,
    ) -> Result<(), Unprintable> {
        let face = &self.faces[run.face];
        let mut buffer = Buffer::new();
        buffer.push_str(&text[run.range.clone()]);
        buffer.set_direction(if right_to_left {
            harfrust::Direction::RightToLeft
        } else {
            harfrust::Direction::LeftToRight
        });
        buffer.guess_segment_properties();
        let unshapable = |at: usize| Unprintable::NoGlyph(text[at..].chars().next().unwrap_or_default());
        let plan = face.plan(&buffer);
        harfrust::shape(&ShaperFont::new(&face.shaper), &mut buffer, ShapeOptions::new().plan(Some(&plan)))
            .map_err(|_| unshapable(run.range.start))?;
        let em = |units: i32| units as f32 / face.units_per_em;
        for (info, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            let cluster = run.range.start + info.cluster as usize;
            let id = u16::try_from(info.glyph_id).ok().filter(|id| *id != 0).ok_or_else(|| unshapable(cluster))?;
            let gap = if matches!(role, FontRole::Hand(_)) && position.x_advance > 0 {
                hand_gap(&text[cluster..])
            } else {
                0.0
            };
            let glyph =
                Glyph { face: run.face, id, cluster, x: *pen + gap + em(position.x_offset), y: -em(position.y_offset) };
            let (ink, all) = (face.extent(id), &mut line.extent);
            all.left = all.left.min(glyph.x + ink.left);
            all.right = all.right.max(glyph.x + ink.right);
            all.top = all.top.min(glyph.y + ink.top);
            all.bottom = all.bottom.max(glyph.y + ink.bottom);
            let advance = em(position.x_advance) + 2.0 * gap;
            line.glyphs.push(Shaped { glyph, advance });
            *pen += advance;
        }
        Ok(())
    }
}

/// In ems, more room on each side of the character that starts `text`. A pen is wider than a font's stroke, and
/// would run a `1` into a dash or an `i` into an `l`.
fn hand_gap(text: &str) -> f32 {
    match text.chars().next() {
        Some('1' | 'i' | 'l' | '.' | ',') => 0.035,
        Some(c) if c.is_ascii() && !c.is_ascii_lowercase() => 0.025,
        Some(c) if c.is_ascii() => 0.008,
        _ => 0.0,
    }
}

/// Joiners, direction marks and the like, which need no glyph.
pub(super) fn is_invisible(c: char) -> bool {
    let ignorable = regex!(r"\p{Default_Ignorable_Code_Point}");
    !c.is_ascii() && ignorable.is_match(c.encode_utf8(&mut [0; 4]))
}

/// Stretches of one direction from left to right, and whether each runs right to left.
fn directional_runs(text: &str, locale: Direction) -> Vec<(Range<usize>, bool)> {
    let number_pattern = regex!(r"(?:\+|\(\d+\) ?)?\d(?:[ .\-/]?(?:\d|\(\d+\)))+");
    if locale == Direction::Ltr && text.is_ascii() {
        return vec![(0..text.len(), false)];
    }
    let mut bidi =
        ParagraphBidiInfo::new(text, Some(if locale == Direction::Rtl { Level::rtl() } else { Level::ltr() }));
    if bidi.is_pure_ltr {
        return vec![(0..text.len(), false)];
    }
    // Left alone, the groups of a phone number or an IPv6 address would be laid out from right to left.
    let codes = regex!("[0-9A-Za-z]+(?:[:._@-][0-9A-Za-z]+)+").find_iter(text);
    for number in number_pattern.find_iter(text).chain(codes) {
        let highest = bidi.levels[number.range()].iter().map(Level::number).max().unwrap_or(0);
        bidi.levels[number.range()].fill(Level::from(highest.next_multiple_of(2)));
    }
    let (levels, runs) = bidi.visual_runs(0..text.len());
    runs.into_iter().map(|run| (run.clone(), levels[run.start].is_rtl())).collect()
}
