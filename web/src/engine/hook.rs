use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use js_sys::Date;
use yew::prelude::*;

use super::Session;
use super::client::{Answered, Askable, Reply};

/// The newest answer that has come, which may be to an earlier query.
pub struct Asked<Q: Askable> {
    pub latest: Option<Rc<Answered<Q>>>,
    pub is_current: bool,
    /// Known once a query has taken a while.
    pub fraction_done: Option<f32>,
    /// From the query until the newest answer.
    pub took_ms: f64,
}

impl<Q: Askable> Asked<Q> {
    pub fn answer(&self) -> Option<&Rc<Q::Answer>> {
        self.latest.as_ref()?.answer.as_ref().ok()
    }

    /// Shows the answer, or why there is none, or that it is on its way.
    pub fn view(&self, show: impl FnOnce(&Rc<Q::Answer>) -> Html) -> Html {
        let content = match self.latest.as_ref().map(|latest| &latest.answer) {
            Some(Ok(answer)) => show(answer),
            Some(Err(reason)) => html! { <p class="note">{reason}</p> },
            None => html! { <p class="note">{"Working…"}</p> },
        };
        let progress =
            self.fraction_done.map(|done| html! { <progress aria-label="Working" value={done.to_string()} /> });
        html! {
            <div class="answer" aria-busy={(!self.is_current).to_string()}>
                <div class="answer-progress">{progress}</div>
                {content}
            </div>
        }
    }
}

struct Exchange<Q: Askable> {
    /// With the revision of the trace.
    wanted: Option<(Q, u32)>,
    /// Those that may still be answered, by number, each with the time at which it left.
    sent: BTreeMap<u32, (Q, f64)>,
    last_number: u32,
    latest: Option<Rc<Answered<Q>>>,
    fraction_done: Option<f32>,
    took_ms: f64,
}

impl<Q: Askable> Exchange<Q> {
    fn take(&mut self, number: u32, reply: Reply) {
        match reply {
            Reply::Working(fraction) => self.fraction_done = Some(fraction),
            Reply::Done(bytes, attached) => {
                self.sent = self.sent.split_off(&number);
                self.latest = self.sent.remove(&number).map(|(query, sent_ms)| {
                    self.took_ms = Date::now() - sent_ms;
                    Rc::new(Answered::new(query, bytes, attached))
                });
                self.fraction_done = None;
            }
        }
    }
}

/// Keeps a query answered as it changes and as the trace grows. A newer query cancels an older one.
#[hook]
pub fn use_query<Q>(query: Option<Q>) -> Asked<Q>
where
    Q: Askable,
{
    let session = use_context::<Session>().expect("a trace is open");
    let exchange: Rc<RefCell<Exchange<Q>>> = use_mut_ref(|| Exchange {
        wanted: None,
        sent: BTreeMap::new(),
        last_number: 0,
        latest: None,
        fraction_done: None,
        took_ms: 0.0,
    });
    let (redraw, own) = (use_force_update(), exchange.clone());
    let slot = use_memo((), |()| {
        session.client.slot(Callback::from(move |(number, reply)| {
            own.borrow_mut().take(number, reply);
            redraw.force_update();
        }))
    });

    let (mut exchange, wanted) = (exchange.borrow_mut(), query.map(|query| (query, session.revision)));
    if exchange.wanted != wanted {
        exchange.wanted.clone_from(&wanted);
        if let Some((query, _)) = wanted {
            let number = exchange.last_number + 1;
            slot.ask(number, query.clone());
            exchange.sent.insert(number, (query, Date::now()));
            exchange.last_number = number;
        }
    }
    let latest = exchange.latest.clone().filter(|_| exchange.wanted.is_some());
    Asked {
        latest,
        is_current: exchange.sent.is_empty(),
        fraction_done: exchange.fraction_done,
        took_ms: exchange.took_ms,
    }
}
