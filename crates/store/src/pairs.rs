use rustc_hash::FxHashMap;
use tracedrop_model::{Id, LaneId, Notices, Time};

use crate::columns::{EMPTY_TABLE, Reader, Writer, unzigzag, zigzag};
use crate::{PageId, Pages, SeriesBlock};

/// The other end of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Partner {
    pub lane: LaneId,
    /// The partner's time minus this end's.
    pub offset_ticks: i64,
}

impl Partner {
    pub fn time(self, own: Time) -> Time {
        Time(own.0.wrapping_add(self.offset_ticks))
    }
}

/// The result of matching messages: for each block of sends or receives, a page with the partner of each end.
#[derive(Default)]
pub struct Pairs {
    pub pages: Pages,
    pub notices: Notices,
    pub(crate) by_block: FxHashMap<PageId, PageId>,
}

impl Pairs {
    /// They take a small share of what the pages of their messages do.
    pub fn beside(messages: &Pages) -> Pairs {
        Pairs { pages: Pages::within(messages.budget().share(8)), ..Pairs::default() }
    }

    pub fn insert(&mut self, block: &SeriesBlock, partners: &[Option<Partner>]) {
        let mut page = Vec::new();
        Writer::page(&mut page, |writer| {
            writer.table(partners, |partner| match partner {
                Some(partner) => [partner.lane.number().into(), zigzag(partner.offset_ticks as u64)],
                None => [0, 0],
            });
        });
        self.by_block.insert(block.page, self.pages.add(&page));
    }

    /// One item for each end in `block`.
    #[inline]
    pub fn partners(&self, block: &SeriesBlock) -> impl Iterator<Item = Option<Partner>> + use<> {
        let page = self.pages.get(self.by_block[&block.page]);
        Reader(page.as_deref().unwrap_or(EMPTY_TABLE)).table().map(|[lane, offset]| {
            LaneId::from_number(lane as u32).map(|lane| Partner { lane, offset_ticks: unzigzag(offset) as i64 })
        })
    }
}
