//! What the page and the workers say to each other.

use futures::future::LocalBoxFuture;
use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tracedrop_engine::diagnosis::{DiagnosisOf, DigestOf, ForecastOf, Timing};
use tracedrop_engine::io::{FirstIoOperations, IoListing, IoOf, IoOffsetsOf, IoRegionsOf, IoWindowsOf};
use tracedrop_engine::link::{FragmentOf, ViewOf};
use tracedrop_engine::pictures::{FrameOf, OverviewOf};
use tracedrop_engine::portion::{Portion, PortionOf};
use tracedrop_engine::queries::*;
use tracedrop_engine::records::{CountRecords, RecordsFrom};
use tracedrop_engine::replay::SweepOf;
use tracedrop_engine::saving::Saving;
use tracedrop_engine::{Trace, TraceInfo};
use tracedrop_formats::Rewrite;
use tracedrop_model::Pace;

#[derive(Serialize, Deserialize)]
pub enum Origin {
    /// The paths of the attached files.
    Files(Vec<String>),
    Url(String),
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub origin: Origin,
    pub portion: Option<Portion>,
    pub budget_bytes: usize,
}

#[derive(Serialize, Deserialize)]
pub enum ToWorker {
    /// Be the query worker. Attached: the files, and a port to each load worker.
    Open(Box<Order>),
    /// Be a load worker. Attached: the port to the query worker.
    Load,
    /// Answers [`ToPage::Choice`].
    Choose(usize),
    /// Replaces whatever the slot was still working on.
    Ask(Ticket, Box<Request>),
    /// The answer has the new file attached.
    Rewrite(Ticket, Rewrite),
    /// The answer says what was left out, and has the new file attached.
    Save(Ticket, Box<Saving>),
    /// The answer has the CSV file attached.
    List(Ticket, Box<IoListing>),
    /// Show the trace with other times, which [`ToPage::Grown`] answers.
    Retime(Timing),
    Forget {
        slot: u32,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ticket {
    /// One for each place in the page that shows an answer.
    pub slot: u32,
    pub number: u32,
}

#[derive(Serialize, Deserialize)]
pub enum ToPage {
    Failed(String),
    Downloading {
        bytes: u64,
        total_bytes: Option<u64>,
    },
    Unpacking {
        bytes: u64,
    },
    /// The path and format of each trace among the files.
    Choice(Vec<(String, String)>),
    Reading {
        bytes: u64,
        total_bytes: u64,
    },
    /// There is more to show than before.
    Grown(Stage, Box<TraceInfo>),
    Working(Ticket, f32),
    /// Attached: the pixels of the answer's raster, if it has one.
    Answer(Ticket, Result<ByteBuf, String>),
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Stage {
    Reading,
    Read,
    /// Messages have their partners, and tasks their graph.
    Matched,
}

pub(crate) type Encoded = Result<(ByteBuf, Option<Uint8Array>), String>;

/// Boxed, or all queries would be one huge function, which a browser takes most of a second to optimise.
#[inline(never)]
fn encoded_answer<'a, Q: Query>(query: &'a Q, trace: &'a Trace, pace: &'a Pace) -> LocalBoxFuture<'a, Encoded> {
    Box::pin(async {
        let mut answer = query.ask(trace, pace).await.map_err(|reason| reason.to_string())?;
        let pixels = Q::raster(&mut answer).map(|raster| std::mem::take(&mut raster.pixels));
        let pixels = pixels.map(|pixels| Uint8Array::from(bytemuck::cast_slice::<u32, u8>(&pixels)));
        Ok((postcard::to_vec(&answer).expect("answers are plain data").into(), pixels))
    })
}

macro_rules! requests {
    ($($query:ident),*) => {
        /// Any [`Query`].
        #[derive(Serialize, Deserialize)]
        pub enum Request {
            $($query(Box<$query>)),*
        }

        $(impl From<$query> for Request {
            fn from(query: $query) -> Request {
                Request::$query(Box::new(query))
            }
        })*

        impl Request {
            pub(crate) fn runs_while_loading(&self) -> bool {
                match self {
                    $(Request::$query(query) => query.runs_while_loading()),*
                }
            }

            pub(crate) fn answer<'a>(&'a self, trace: &'a Trace, pace: &'a Pace) -> LocalBoxFuture<'a, Encoded> {
                match self {
                    $(Request::$query(query) => encoded_answer(&**query, trace, pace)),*
                }
            }
        }
    };
}

requests!(
    FrameOf,
    OverviewOf,
    SummaryJson,
    ProfileOf,
    CallTreeOf,
    DurationsOf,
    MessagesOf,
    CollectivesOf,
    IoOf,
    IoWindowsOf,
    IoRegionsOf,
    IoOffsetsOf,
    FirstIoOperations,
    MainPhase,
    PortionOf,
    SweepOf,
    DiagnosisOf,
    ForecastOf,
    DigestOf,
    TasksOf,
    NeighboursOf,
    CountCalls,
    FindCalls,
    CallAt,
    DescribeCall,
    DescribeMessage,
    FragmentOf,
    ViewOf,
    CountRecords,
    RecordsFrom
);
