use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

/// A position in a [`Table`](crate::Table). Its number counts from 1, so that 0 can be stored for "none".
pub trait Id: Copy {
    fn from_number(number: u32) -> Option<Self>;
    fn number(self) -> u32;

    #[inline]
    fn index(self) -> usize {
        self.number() as usize - 1
    }

    #[inline]
    fn from_index(index: usize) -> Self {
        Self::from_number(index as u32 + 1).expect("a table has fewer than 2^32 rows")
    }

    #[inline]
    fn number_or_zero(id: Option<Self>) -> u32 {
        id.map_or(0, Self::number)
    }
}

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(NonZeroU32);

        impl Id for $name {
            #[inline]
            fn from_number(number: u32) -> Option<Self> {
                NonZeroU32::new(number).map(Self)
            }

            #[inline]
            fn number(self) -> u32 {
                self.0.get()
            }
        }
    )*};
}

ids!(LaneId, LayerId, RegionId, CounterId, FileId, TextId);
