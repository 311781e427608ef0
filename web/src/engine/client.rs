use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use futures::StreamExt;
use futures::channel::mpsc::unbounded;
use futures::future::LocalBoxFuture;
use gloo::events::EventListener;
use js_sys::{Array, ArrayBuffer};
use tracedrop_engine::io::IoListing;
use tracedrop_engine::portion::Portion;
use tracedrop_engine::queries::Query;
use tracedrop_engine::saving::Saving;
use tracedrop_formats::Rewrite;
use tracedrop_worker::mail::{Letter, Mailbox, describe};
use tracedrop_worker::protocol::{Order, Origin, Request, Ticket, ToPage, ToWorker};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, MessageChannel, Worker};
use yew::Callback;

use super::Workers;
use super::storage::{budget_bytes, sweep_soon};
use crate::open::Input;
use crate::share::address;

const CLOSED: &str = "The trace was closed.";
const STOPPED: &str = "A worker stopped, most likely because the trace needs more memory than this tab may use. \
    The tracedrop command line has no such limit.";

pub trait Askable: Query + Into<Request> {}

impl<Q: Query + Into<Request>> Askable for Q {}

pub struct Answered<Q: Query> {
    pub query: Q,
    /// Or why there is none.
    pub answer: Result<Rc<Q::Answer>, String>,
    /// Those of the answer's raster. They stay outside the wasm heap, on their way to a canvas.
    pub pixels: Option<ArrayBuffer>,
}

/// An answer, or why there is none.
type Encoded = Result<Vec<u8>, String>;

pub(super) enum Reply {
    Working(f32),
    /// With what is attached.
    Done(Encoded, JsValue),
}

impl<Q: Query> Answered<Q> {
    pub(super) fn new(query: Q, bytes: Encoded, attached: JsValue) -> Self {
        let answer = bytes.map(|bytes| Rc::new(postcard::from_bytes(&bytes).expect("the worker is of this build")));
        Answered { query, answer, pixels: attached.dyn_into().ok() }
    }
}

/// One trace's workers, and who waits for their answers.
pub struct Client {
    pub input: Input,
    workers: RefCell<Workers>,
    slots: RefCell<BTreeMap<u32, Callback<(u32, Reply)>>>,
    slots_opened: Cell<u32>,
    error_listeners: RefCell<Vec<EventListener>>,
}

impl Client {
    /// `on_news` gets whatever is not an answer.
    pub fn open(workers: Workers, input: &Input, on_news: Callback<ToPage>) -> Result<Rc<Client>, String> {
        let ports = Array::new();
        for loader in &workers.loaders {
            let channel = MessageChannel::new().map_err(describe)?;
            let own = Array::of1(&channel.port1());
            Mailbox::new(&loader.0).send_with(&ToWorker::Load, own.clone(), own);
            ports.push(&channel.port2());
        }
        let (origin, blobs) = match input.whole() {
            Input::Files(files) => (
                Origin::Files(files.iter().map(|file| file.path.clone()).collect()),
                files.iter().map(|file| &file.blob).collect(),
            ),
            Input::Url(url) => (Origin::Url(address::absolute(url)), Array::new()),
            Input::Part(..) => unreachable!("a whole is no part"),
        };
        let portion = if let Input::Part(_, portion) = input { Some(Portion::clone(portion)) } else { None };
        let order = Order { origin, portion, budget_bytes: budget_bytes()? };
        Mailbox::new(&workers.query.0).send_with(&ToWorker::Open(order.into()), Array::of2(&blobs, &ports), ports);

        let all: Vec<Worker> = workers.loaders.iter().chain([&workers.query]).map(|own| own.0.clone()).collect();
        let (workers, slots, error_listeners) = (workers.into(), RefCell::default(), RefCell::default());
        let client = Rc::new(Client {
            input: input.whole().clone(),
            workers,
            slots,
            slots_opened: Cell::new(0),
            error_listeners,
        });
        all.iter().for_each(|worker| client.listen_to(worker, on_news.clone()));
        Ok(client)
    }

    fn listen_to(self: &Rc<Self>, worker: &Worker, on_news: Callback<ToPage>) {
        let on_error = on_news.clone();
        let listener = EventListener::new(worker, "error", move |_| on_error.emit(ToPage::Failed(STOPPED.into())));
        self.error_listeners.borrow_mut().push(listener);
        let (client, mut letters) = (Rc::downgrade(self), Mailbox::new(worker).letters());
        wasm_bindgen_futures::spawn_local(async move {
            while let Some((Letter { body, attachments, .. }, client)) = letters.next().await.zip(client.upgrade()) {
                match body {
                    ToPage::Working(ticket, fraction) => client.reply(ticket, Reply::Working(fraction)),
                    ToPage::Answer(ticket, bytes) => {
                        client.reply(ticket, Reply::Done(bytes.map(|bytes| bytes.into_vec()), attachments.get(0)));
                    }
                    news => on_news.emit(news),
                }
            }
        });
    }

    fn reply(&self, ticket: Ticket, reply: Reply) {
        let on_reply = self.slots.borrow().get(&ticket.slot).cloned();
        on_reply.into_iter().zip([reply]).for_each(|(on_reply, reply)| on_reply.emit((ticket.number, reply)));
    }

    pub fn send(&self, letter: &ToWorker) {
        Mailbox::new(&self.workers.borrow().query.0).send(letter);
    }

    pub fn end_loaders(&self) {
        self.workers.borrow_mut().loaders.clear();
    }

    pub(super) fn slot(self: &Rc<Self>, on_reply: Callback<(u32, Reply)>) -> Slot {
        let number = self.slots_opened.replace(self.slots_opened.get() + 1);
        self.slots.borrow_mut().insert(number, on_reply);
        Slot { client: Rc::downgrade(self), number }
    }

    /// Gives nothing if the trace is closed first.
    pub fn ask<Q: Askable>(self: &Rc<Self>, query: Q) -> impl Future<Output = Option<Answered<Q>>> + use<Q> {
        let reply = self.exchange(|ticket| ToWorker::Ask(ticket, Box::new(query.clone().into())), drop);
        async move { reply.await.map(|(bytes, attached)| Answered::new(query, bytes, attached)) }
    }

    pub fn rewrite<P: Fn(f32) + 'static>(
        self: &Rc<Self>,
        rewrite: Rewrite,
        progress: P,
    ) -> impl Future<Output = Result<Blob, String>> + use<P> {
        attached_file(self.exchange(|ticket| ToWorker::Rewrite(ticket, rewrite), progress))
    }

    pub fn list<P: Fn(f32) + 'static>(
        self: &Rc<Self>,
        listing: IoListing,
        progress: P,
    ) -> impl Future<Output = Result<Blob, String>> + use<P> {
        attached_file(self.exchange(|ticket| ToWorker::List(ticket, listing.into()), progress))
    }

    /// Gives the file, and a sentence for each kind of thing that it lacks.
    pub fn save<P: Fn(f32) + 'static>(
        self: &Rc<Self>,
        saving: Saving,
        progress: P,
    ) -> impl Future<Output = Result<(Blob, Vec<String>), String>> + use<P> {
        let reply = self.exchange(|ticket| ToWorker::Save(ticket, saving.into()), progress);
        async move {
            let (losses, file) = reply.await.ok_or(CLOSED)?;
            Ok((file.unchecked_into(), postcard::from_bytes(&losses?).expect("the worker is of this build")))
        }
    }

    fn exchange(
        self: &Rc<Self>,
        letter: impl FnOnce(Ticket) -> ToWorker,
        progress: impl Fn(f32) + 'static,
    ) -> LocalBoxFuture<'static, Option<(Encoded, JsValue)>> {
        let (sender, mut replies) = unbounded();
        let slot = self.slot(Callback::from(move |(_, reply)| drop(sender.unbounded_send(reply))));
        self.send(&letter(Ticket { slot: slot.number, number: 0 }));
        Box::pin(async move {
            let _slot = slot;
            loop {
                match replies.next().await? {
                    Reply::Working(done) => progress(done),
                    Reply::Done(bytes, attached) => return Some((bytes, attached)),
                }
            }
        })
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        sweep_soon();
    }
}

async fn attached_file(reply: LocalBoxFuture<'static, Option<(Encoded, JsValue)>>) -> Result<Blob, String> {
    reply.await.map_or(Err(CLOSED.into()), |(outcome, file)| outcome.map(|_| file.into()))
}

/// A place for one query at a time. Dropping it cancels the query.
pub(super) struct Slot {
    client: Weak<Client>,
    number: u32,
}

impl Slot {
    pub fn ask(&self, number: u32, query: impl Askable) {
        if let Some(client) = self.client.upgrade() {
            client.send(&ToWorker::Ask(Ticket { slot: self.number, number }, Box::new(query.into())));
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Some(client) = self.client.upgrade() {
            client.slots.borrow_mut().remove(&self.number);
            client.send(&ToWorker::Forget { slot: self.number });
        }
    }
}
