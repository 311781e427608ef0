//! The runs that are open beside the main one, each with workers of its own.

use std::rc::Rc;

use tracedrop_worker::protocol::{Stage, ToPage, ToWorker};
use yew::prelude::*;

use crate::engine::{Client, Program, Session};
use crate::open::Input;

pub enum Message {
    /// With the position of the trace to take, if the files hold several.
    Add(Result<Input, String>, Option<usize>),
    /// Each number is that of a run.
    News(u32, ToPage),
    Remove(u32),
}

struct Run {
    number: u32,
    input: Input,
    position: Option<usize>,
    client: Rc<Client>,
    session: Option<Session>,
}

#[derive(Default)]
pub struct Compared {
    runs: Vec<Run>,
    added: u32,
    failure: Option<String>,
}

/// What the views get to know of them.
#[derive(Clone)]
pub struct Others {
    pub sessions: Vec<(u32, Session)>,
    pub is_loading: bool,
    pub failure: Option<String>,
    pub on_remove: Callback<u32>,
}

/// The callback is made anew for each render, and always does the same.
impl PartialEq for Others {
    fn eq(&self, other: &Others) -> bool {
        (&self.sessions, self.is_loading, &self.failure) == (&other.sessions, other.is_loading, &other.failure)
    }
}

impl Compared {
    pub fn take(&mut self, message: Message, program: &Program, send: &Callback<Message>) {
        if let Err(reason) = self.handle(message, program, send) {
            self.failure = Some(reason);
        }
    }

    fn handle(&mut self, message: Message, program: &Program, send: &Callback<Message>) -> Result<(), String> {
        match message {
            Message::Add(input, position) => {
                (self.added, self.failure) = (self.added + 1, None);
                let (number, input) = (self.added, input?);
                let on_news = send.reform(move |news| Message::News(number, news));
                let client = Client::open(program.start_workers()?, &input, on_news)?;
                self.runs.push(Run { number, input, position, client, session: None });
            }
            Message::Remove(number) => self.runs.retain(|run| run.number != number),
            Message::News(number, ToPage::Failed(reason)) => {
                self.runs.retain(|run| run.number != number);
                return Err(reason);
            }
            Message::News(number, news) => {
                self.runs
                    .iter_mut()
                    .find(|run| run.number == number)
                    .into_iter()
                    .zip([news])
                    .for_each(|(run, news)| run.hear(news, send));
            }
        }
        Ok(())
    }

    /// The addresses of the runs, and the paths of those that have none.
    pub fn names(&self) -> (Vec<String>, Vec<String>) {
        let mut urls: Vec<_> = self.runs.iter().filter_map(Run::url).cloned().collect();
        urls.dedup();
        let local = self.runs.iter().filter(|run| run.url().is_none());
        (urls, local.filter_map(|run| Some(run.session.as_ref()?.info.path.clone())).collect())
    }

    /// Leaves the local runs as they are.
    pub fn set_urls(&mut self, urls: Vec<String>, send: &Callback<Message>) {
        if self.names().0 != urls {
            self.runs.retain(|run| run.url().is_none());
            urls.into_iter().for_each(|url| send.emit(Message::Add(Ok(Input::Url(url)), None)));
        }
    }

    pub fn others(&self, on_remove: Callback<u32>) -> Others {
        let sessions: Vec<_> = self.runs.iter().filter_map(|run| Some((run.number, run.session.clone()?))).collect();
        Others { is_loading: sessions.len() < self.runs.len(), sessions, failure: self.failure.clone(), on_remove }
    }
}

impl Run {
    fn url(&self) -> Option<&String> {
        if let Input::Url(url) = &self.input { Some(url) } else { None }
    }

    fn hear(&mut self, news: ToPage, send: &Callback<Message>) {
        match news {
            ToPage::Choice(traces) => {
                self.client.send(&ToWorker::Choose(self.position.unwrap_or(0)));
                let rest = (1..traces.len()).filter(|_| self.position.is_none());
                rest.for_each(|position| send.emit(Message::Add(Ok(self.input.clone()), Some(position))));
            }
            ToPage::Grown(stage, info) if stage >= Stage::Read => {
                self.client.end_loaders();
                self.session = Some(Session::after(self.session.as_ref(), self.client.clone(), stage, *info));
            }
            _ => {}
        }
    }
}
