use std::fmt;

use serde::{Deserialize, Serialize};
use tracedrop_model::{Category, Colouring, Id, RegionId};

/// Red, green, blue and opacity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Colour(pub [u8; 4]);

const WHITE: Colour = Colour::hex(0xffffff);
/// All of Tableau 10 but its last, which is grey.
const HUES: usize = 9;
const BLACK: Colour = Colour::hex(0x000000);

impl Colour {
    const fn hex(rgb: u32) -> Colour {
        Colour((rgb << 8 | 0xff).to_be_bytes())
    }

    pub fn mixed(self, other: Colour, share: f32) -> Colour {
        Colour(std::array::from_fn(|at| (f32::from(self.0[at]) * (1.0 - share) + f32::from(other.0[at]) * share) as u8))
    }

    pub fn faded(self, opacity: f32) -> Colour {
        Colour([self.0[0], self.0[1], self.0[2], (255.0 * opacity) as u8])
    }

    /// What text on this colour is written in.
    pub fn readable(self) -> Colour {
        let [red, green, blue, _] = self.0.map(f32::from);
        if 0.3 * red + 0.59 * green + 0.11 * blue > 130.0 { Colour::hex(0x0d1319) } else { WHITE }
    }

    pub(crate) fn pixel(self) -> u32 {
        u32::from_ne_bytes(self.0)
    }
}

/// As CSS writes it.
impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "#{:08x}", u32::from_be_bytes(self.0))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

impl Theme {
    fn pick(self, light: u32, dark: u32) -> Colour {
        Colour::hex(if self == Theme::Light { light } else { dark })
    }

    pub fn background(self) -> Colour {
        self.pick(0xffffff, 0x15191e)
    }

    pub fn ink(self) -> Colour {
        self.pick(0x18202a, 0xe8ecf1)
    }

    pub fn muted(self) -> Colour {
        self.pick(0x586373, 0x9aa6b5)
    }

    pub fn grid(self) -> Colour {
        self.pick(0xdde2e8, 0x2e353e)
    }

    /// Calls that a highlight leaves out.
    pub fn dimmed(self) -> Colour {
        self.pick(0xdbe0e6, 0x313842)
    }

    /// A lane that is in no call.
    pub fn outside(self) -> Colour {
        self.pick(0xedf0f4, 0x22282f)
    }

    /// The part of an MPI call that waits for another lane.
    pub fn waiting(self) -> Colour {
        self.pick(0x5e130b, 0x8a2415)
    }

    pub fn path(self) -> Colour {
        self.pick(0x10161d, 0xfff3b0)
    }

    /// Figures that belong to no category.
    pub fn neutral(self) -> Colour {
        self.pick(0x5f7d9c, 0x7f9fc0)
    }

    /// The colours differ in lightness as well as hue, and no pair relies on red against green alone.
    pub fn category(self, category: Category) -> Colour {
        match category {
            Category::Compute => self.pick(0x7db4e0, 0x3c76a8),
            Category::Mpi => self.pick(0xcf4329, 0xf0745a),
            Category::Threading => self.pick(0xf2bd3c, 0xf2cd5e),
            Category::Io => self.pick(0x6a4a9c, 0xb49be0),
            Category::Posix => self.pick(0x0b5f4a, 0x6fe0b8),
            Category::Gpu => self.pick(0xb2e5d6, 0x1d6e60),
            Category::Runtime => self.pick(0xdc93b8, 0x9c4d7a),
            Category::Idle => self.pick(0xbcc3cc, 0x4b535e),
            Category::Tracer => self.pick(0x6d737b, 0x9298a0),
        }
    }

    /// A shade of the category's colour, so that neighbouring functions can be told apart.
    pub fn region(self, region: RegionId, category: Category) -> Colour {
        let (toward, share) =
            [(WHITE, 0.0), (WHITE, 0.26), (BLACK, 0.16), (WHITE, 0.13), (BLACK, 0.07)][region.index() % 5];
        self.category(category).mixed(toward, share)
    }

    /// None for a region that goes by its category.
    pub fn own(self, region: RegionId, colouring: Colouring) -> Option<Colour> {
        let [red, green, blue] = match colouring {
            Colouring::ByCategory => return None,
            Colouring::Own(colour) => colour,
            Colouring::Distinct => colorous::TABLEAU10[region.index() % HUES].into_array(),
        };
        // Tracers choose glaring colours, and white or black that would vanish on the background.
        Some(Colour([red, green, blue, 255]).mixed(self.pick(0x9aa3ad, 0x6d757e), 0.2))
    }

    /// For a value from 0 to 1. More is further from the background.
    pub fn heat(self, level: f64) -> Colour {
        let level = if self == Theme::Light { 1.0 - level } else { 0.1 + 0.9 * level };
        let colorous::Color { r, g, b } = colorous::VIRIDIS.eval_continuous(level);
        Colour([r, g, b, 255])
    }
}
