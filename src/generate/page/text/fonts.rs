//! Loads a locale pack's fonts with their fallback order, and caches glyph bounds and bitmaps.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock, Weak};

use ab_glyph::{Font as _, FontVec, GlyphId, point};
use foldhash::fast::RandomState;
use harfrust::{Buffer, ShapePlan};

use super::shape::{RecentLines, is_invisible};
use crate::base::content::{File, Folder, Inputs};
use crate::base::error::Result;
use crate::generate::locale::{self, Direction, Pack, Settings};

/// Coverage has this many steps above zero. The eye sees no more, and a page then fits a PNG palette.
const COVERAGE_STEPS: u8 = 15;
/// Every coverage is a multiple of this.
pub(in crate::generate::page) const COVERAGE_STEP: u8 = u8::MAX / COVERAGE_STEPS;
const TYPED_ROLES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::generate::page) enum FontRole {
    Sans,
    SansBold,
    Serif,
    SerifBold,
    Signature,
    /// The index of the handwriting font that is tried first.
    Hand(usize),
}

/// A box in ems, with y growing downwards from the baseline.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

/// Ink, placed relative to a pixel.
#[derive(Default)]
pub(in crate::generate::page) struct Bitmap {
    pub left: i32,
    pub top: i32,
    /// Each pixel with any ink: its x and y offsets, and its coverage up to 255.
    pub covered: Vec<(u16, u16, u8)>,
    /// The least x and y of those, and the greatest.
    pub extremes: Option<[u16; 4]>,
}

impl Bitmap {
    /// `coverage` is of every pixel, a row of `width` after another.
    pub fn new([left, top]: [i32; 2], width: usize, coverage: impl IntoIterator<Item = u8>) -> Self {
        let inked = coverage.into_iter().enumerate().filter(|(_, coverage)| *coverage > 0);
        let covered: Vec<_> =
            inked.map(|(at, coverage)| ((at % width) as u16, (at / width) as u16, coverage)).collect();
        let extremes = covered
            .iter()
            .map(|&(x, y, _)| [x, y, x, y])
            .reduce(|all, [x, y, ..]| [all[0].min(x), all[1].min(y), all[2].max(x), all[3].max(y)]);
        Self { left, top, covered, extremes }
    }

    pub fn quantise(coverage: f32) -> u8 {
        (coverage.min(1.0) * f32::from(COVERAGE_STEPS)).round() as u8 * COVERAGE_STEP
    }
}

pub(super) struct Face {
    name: String,
    pub shaper: harfrust::Font,
    pub outlines: FontVec,
    pub units_per_em: f32,
    extents: Vec<OnceLock<Extent>>,
    /// One for each script and direction that it has shaped. Making one takes longer than shaping a line.
    plans: RwLock<Vec<Arc<ShapePlan>>>,
}

impl Face {
    /// A built-in font is loaded once, however many packs use it.
    fn shared(name: &str, file: &File) -> Result<Arc<Self>> {
        static BUILT_IN: Mutex<Vec<Weak<Face>>> = Mutex::new(Vec::new());
        if matches!(file.bytes, Cow::Owned(_)) {
            return Self::new(name, file).map(Arc::new);
        }
        let mut loaded = BUILT_IN.lock().unwrap_or_else(PoisonError::into_inner);
        loaded.retain(|face| face.strong_count() > 0);
        if let Some(face) = loaded.iter().filter_map(Weak::upgrade).find(|face| face.name == name) {
            return Ok(face);
        }
        let face = Arc::new(Self::new(name, file)?);
        loaded.push(Arc::downgrade(&face));
        Ok(face)
    }

    fn new(name: &str, file: &File) -> Result<Self> {
        let load = || {
            let outlines = FontVec::try_from_vec(file.bytes.to_vec()).ok()?;
            Some(Self {
                name: name.to_owned(),
                shaper: harfrust::Font::new(file.bytes.to_vec(), 0)?,
                units_per_em: outlines.units_per_em()?,
                extents: vec![OnceLock::new(); outlines.glyph_count()],
                outlines,
                plans: RwLock::default(),
            })
        };
        load().ok_or_else(|| file.location().error("not a font that can be read", "use a TrueType or OpenType file"))
    }

    /// The plan for the script and the direction of `buffer`.
    pub fn plan(&self, buffer: &Buffer) -> Arc<ShapePlan> {
        let (script, direction) = (buffer.script(), buffer.direction());
        let fits = |plan: &&Arc<ShapePlan>| plan.script() == script && plan.direction() == direction;
        if let Some(plan) = self.plans.read().unwrap_or_else(PoisonError::into_inner).iter().find(fits) {
            return Arc::clone(plan);
        }
        let plan = Arc::new(ShapePlan::new(&self.shaper, direction, script, None, &[]));
        self.plans.write().unwrap_or_else(PoisonError::into_inner).push(Arc::clone(&plan));
        plan
    }

    pub fn has(&self, c: char) -> bool {
        self.outlines.glyph_id(c).0 != 0
    }

    pub fn extent(&self, id: u16) -> Extent {
        let measure = || {
            let bounds = self.outlines.outline(GlyphId(id)).map(|outline| outline.bounds).unwrap_or_default();
            let em = |units: f32| units / self.units_per_em;
            // An outline's y grows upwards, and ab_glyph keeps its top in `min`.
            Extent {
                left: em(bounds.min.x),
                top: -em(bounds.min.y),
                right: em(bounds.max.x),
                bottom: -em(bounds.max.y),
            }
        };
        self.extents.get(usize::from(id)).map(|extent| *extent.get_or_init(measure)).unwrap_or_default()
    }
}

/// From the highest bits: a face, quarters of a pixel to the right, a glyph, and the em in pixels.
type BitmapKey = u64;

/// The fonts of one pack.
pub(crate) struct Fonts {
    pub(super) faces: Vec<Arc<Face>>,
    /// For each [`FontRole`], the faces to try in order.
    stacks: Vec<Vec<usize>>,
    pub(in crate::generate::page) direction: Direction,
    /// A cache for each thread, so that none waits on a lock or a count that another touches.
    bitmaps: Vec<RwLock<HashMap<BitmapKey, Arc<Bitmap>, RandomState>>>,
    /// The same for the lines that were shaped lately. A text is often measured several times before it is drawn.
    pub(super) lines: Vec<Mutex<RecentLines>>,
}

impl Fonts {
    /// Loads the fonts of the pack in `folder`.
    pub fn load(folder: &Folder, settings: &Settings, inputs: &mut Inputs) -> Result<Self> {
        let names = &settings.fonts;
        let mut fonts = Self {
            faces: Vec::new(),
            stacks: Vec::new(),
            direction: settings.direction,
            bitmaps: (0..rayon::current_num_threads()).map(|_| RwLock::default()).collect(),
            lines: (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect(),
        };
        // What one hand's font lacks is taken from the other hands', never from a typed one.
        let hands: Vec<Vec<String>> = names
            .handwriting
            .iter()
            .map(|first| [first].into_iter().chain(&names.handwriting).cloned().collect())
            .collect();
        for stack in
            [&names.sans, &names.sans_bold, &names.serif, &names.serif_bold, &names.signature].into_iter().chain(&hands)
        {
            let faces = fonts.find(stack, folder, inputs)?;
            fonts.stacks.push(faces);
        }
        Ok(fonts)
    }

    /// Lets sans-serif text fall back to `other`'s fonts, so that it can mix their scripts.
    pub fn borrow_from(&mut self, other: &Pack, inputs: &mut Inputs) -> Result<()> {
        let faces = self.find(&other.settings.fonts.sans, &other.folder, inputs)?;
        for stack in &mut self.stacks[..2] {
            stack.extend(faces.iter().filter(|face| !stack.contains(face)).collect::<Vec<_>>());
        }
        Ok(())
    }

    /// Where each of `names` is among the faces, once it is loaded.
    fn find(&mut self, names: &[String], folder: &Folder, inputs: &mut Inputs) -> Result<Vec<usize>> {
        let mut faces = Vec::new();
        for name in names {
            let known = self.faces.iter().position(|face| face.name == *name);
            faces.push(known.unwrap_or(self.faces.len()));
            if known.is_none() {
                self.faces.push(Face::shared(name, &locale::font(folder, name, inputs)?)?);
            }
        }
        Ok(faces)
    }

    /// The keys of `[fonts]` under which no font has `c`. What is only `printed` is never signed or handwritten.
    pub fn lacking(&self, c: char, printed: bool) -> Vec<&'static str> {
        let keys = ["sans", "sans_bold", "serif", "serif_bold", "signature", "handwriting"];
        let stacks = keys.into_iter().zip(&self.stacks).take(if printed { 4 } else { keys.len() });
        let lacks = |stack: &[usize]| !is_invisible(c) && stack.iter().all(|face| !self.faces[*face].has(c));
        stacks.filter(|(_, stack)| lacks(stack)).map(|(key, _)| key).collect()
    }

    pub(super) fn stack(&self, role: FontRole) -> &[usize] {
        &self.stacks[match role {
            FontRole::Sans => 0,
            FontRole::SansBold => 1,
            FontRole::Serif => 2,
            FontRole::SerifBold => 3,
            FontRole::Signature => 4,
            FontRole::Hand(at) => TYPED_ROLES + at,
        }]
    }

    /// How many handwriting fonts there are.
    pub(in crate::generate::page) fn hands(&self) -> usize {
        self.stacks.len() - TYPED_ROLES
    }

    /// The file of `role`'s first font.
    pub(in crate::generate::page) fn name(&self, role: FontRole) -> &str {
        &self.faces[self.stack(role)[0]].name
    }

    pub(in crate::generate::page) fn is_right_to_left(&self) -> bool {
        self.direction == Direction::Rtl
    }

    /// The glyph `id` at `em` pixels to the em, with its origin `quarters` of a pixel to the right.
    pub(in crate::generate::page) fn bitmap(&self, face: usize, id: u16, em: f32, quarters: u8) -> Arc<Bitmap> {
        let key = (face as u64) << 50 | u64::from(quarters) << 48 | u64::from(id) << 32 | u64::from(em.to_bits());
        let bitmaps = &self.bitmaps[rayon::current_thread_index().unwrap_or(0) % self.bitmaps.len()];
        if let Some(bitmap) = bitmaps.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Arc::clone(bitmap);
        }
        let face = &self.faces[face];
        // ab_glyph's scale is the height from ascent to descent, not the em.
        let scale = em * face.outlines.height_unscaled() / face.units_per_em;
        let glyph = GlyphId(id).with_scale_and_position(scale, point(f32::from(quarters) / 4.0, 0.0));
        let bitmap = Arc::new(face.outlines.outline_glyph(glyph).map_or_else(Bitmap::default, |outline| {
            let bounds = outline.px_bounds();
            let width = bounds.width() as usize;
            let mut coverage = vec![0; width * bounds.height() as usize];
            outline.draw(|x, y, share| coverage[y as usize * width + x as usize] = Bitmap::quantise(share));
            Bitmap::new([bounds.min.x as i32, bounds.min.y as i32], width, coverage)
        }));
        bitmaps.write().unwrap_or_else(PoisonError::into_inner).insert(key, Arc::clone(&bitmap));
        bitmap
    }
}
