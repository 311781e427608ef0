//! The page's life: from empty, through loading, to a trace with a view.

use std::rc::Rc;

use futures::channel::oneshot;
use gloo::events::EventListener;
use gloo::utils::{body, document};
use tracedrop_render::Theme;
use tracedrop_render::axis::Range;
use tracedrop_worker::protocol::{Stage, ToPage, ToWorker};
use yew::prelude::*;

use crate::compared::{self, Compared, Others};
use crate::counts::Counts;
use crate::engine::{Client, Program, Session, Workers};
use crate::explorer::Explorer;
use crate::header::Header;
use crate::history::History;
use crate::open::{
    Choice, FileInputs, NamedFile, Progress, ProgressBar, Source, Welcome, linked_trace, listen_for_drops,
};
use crate::view::{Action, Tab, View};
use crate::{api, theme};

pub enum Message {
    Started(Result<Program, String>),
    Open(Source),
    /// Each number is that of the opening which it belongs to.
    Gathered(u32, Result<Vec<NamedFile>, String>),
    News(u32, ToPage),
    Choose(usize),
    Close,
    Act(Action),
    Return(Rc<View>),
    Rested,
    /// The timeline shows this range of this revision.
    Painted(Option<Range>, u32),
    WhenSettled(oneshot::Sender<Result<Session, String>>),
    SwitchTheme,
    Compare(u32, compared::Message),
}

enum Phase {
    Empty,
    Loading(Progress),
    Choosing(Vec<(String, String)>),
    Ready,
    Failed(String),
}

/// All that goes when a trace is closed.
#[derive(Default)]
struct Opening {
    /// Files that came before the workers' code did.
    early_files: Option<Vec<NamedFile>>,
    client: Option<Rc<Client>>,
    session: Option<Session>,
    view: Rc<View>,
    history: Option<History>,
    /// One timing at a time, so that a slider's steps do not pile up.
    is_retiming: bool,
    /// The trace itself, if it was made in this page and is nowhere else.
    made: Option<NamedFile>,
    compared: Compared,
    painted: Option<(Option<Range>, u32)>,
    waiting: Vec<oneshot::Sender<Result<Session, String>>>,
}

pub struct App {
    program: Option<Result<Program, String>>,
    /// Started while the user looks for a file.
    spare_workers: Option<Workers>,
    phase: Phase,
    openings: u32,
    opening: Opening,
    theme: Theme,
    // Made once, so that they compare equal and spare their users a render.
    act: Callback<Action>,
    on_open: Callback<Source>,
    on_painted: Callback<(Option<Range>, u32)>,
    _drop_listeners: Vec<EventListener>,
}

impl App {
    fn close(&mut self, phase: Phase) {
        let closed = std::mem::take(&mut self.opening);
        if let Phase::Failed(reason) = &phase {
            closed.waiting.into_iter().for_each(|waiter| drop(waiter.send(Err(reason.clone()))));
        }
        (self.phase, self.openings) = (phase, self.openings + 1);
        document().set_title("tracedrop");
    }

    fn read(&mut self, context: &Context<Self>, files: Vec<NamedFile>) -> Result<(), String> {
        let Some(program) = &self.program else {
            self.opening.early_files = Some(files);
            return Ok(());
        };
        let workers = self.spare_workers.take().map_or_else(|| program.as_ref()?.start_workers(), Ok)?;
        let number = self.openings;
        let on_news = context.link().callback(move |news| Message::News(number, news));
        self.opening.client = Some(Client::open(workers, files, on_news)?);
        Ok(())
    }

    fn hear(&mut self, context: &Context<Self>, news: ToPage) -> Result<(), String> {
        let (opening, link) = (&mut self.opening, context.link());
        match (news, &mut self.phase, opening.client.clone()) {
            (ToPage::Failed(reason), ..) => return Err(reason),
            (ToPage::Choice(traces), phase, _) => *phase = Phase::Choosing(traces),
            (ToPage::Unpacking { bytes }, Phase::Loading(progress), _) => {
                *progress = progress.advanced("Unpacking", bytes, None);
            }
            (ToPage::Reading { bytes, total_bytes }, Phase::Loading(progress), _) => {
                *progress = progress.advanced("Reading", bytes, Some(total_bytes));
            }
            (ToPage::Grown(stage, info), _, Some(client)) => {
                if stage == Stage::Read {
                    client.end_loaders();
                    opening.is_retiming = false;
                }
                if opening.session.is_none() && info.replay.is_some() {
                    Rc::make_mut(&mut opening.view).panel.tab = Tab::Replay;
                }
                if stage == Stage::Read && info.catalog.is_only_io {
                    Rc::make_mut(&mut opening.view).panel.tab = Tab::Io;
                }
                document().set_title(&format!("{} – tracedrop", info.path));
                opening.session = Some(Session::after(opening.session.as_ref(), client, stage, *info));
                let new_history =
                    || History::new(&opening.view, link.callback(Message::Return), link.callback(|()| Message::Rested));
                opening.history.get_or_insert_with(new_history);
            }
            _ => {}
        }
        Ok(())
    }

    fn act(&mut self, action: Action) {
        let Opening { session: Some(session), history: Some(history), view, .. } = &mut self.opening else { return };
        let (mut changed, is_gradual) = (View::clone(view), action.is_gradual());
        changed.apply(action, &session.info.catalog);
        if changed != **view {
            history.record(&changed, is_gradual);
            *view = Rc::new(changed);
        }
    }

    fn handle(&mut self, context: &Context<Self>, message: Message) -> Result<(), String> {
        match message {
            Message::Started(program) => {
                self.spare_workers = Some(self.program.insert(program).as_ref()?.start_workers()?);
                self.opening.early_files.take().map(|files| self.read(context, files)).transpose()?;
            }
            Message::Open(source) if self.opening.view.panel.tab == Tab::Compare => {
                let number = self.openings;
                context.link().send_future(async move {
                    Message::Compare(number, compared::Message::Add(source.files().await, None))
                });
            }
            Message::Open(source) => {
                self.close(Phase::Loading(Progress::begin()));
                self.opening.made = if let Source::Made(file) = &source { Some(file.clone()) } else { None };
                let number = self.openings;
                context.link().send_future(async move { Message::Gathered(number, source.files().await) });
            }
            Message::Gathered(number, _) | Message::News(number, _) | Message::Compare(number, _)
                if number != self.openings => {}
            Message::Gathered(_, files) => self.read(context, files?)?,
            Message::News(_, news) => self.hear(context, news)?,
            Message::Choose(index) => {
                self.opening.client.iter().for_each(|client| client.send(&ToWorker::Choose(index)));
                self.phase = Phase::Loading(Progress::begin());
            }
            Message::Compare(number, message) => {
                let send = context.link().callback(move |message| Message::Compare(number, message));
                self.program
                    .iter()
                    .flatten()
                    .zip([message])
                    .for_each(|(program, message)| self.opening.compared.take(message, program, &send));
            }
            Message::Close => self.close(Phase::Empty),
            Message::Act(action) => self.act(action),
            Message::Return(view) => {
                self.opening.history.iter_mut().for_each(History::drop_gesture);
                self.opening.view = view;
            }
            Message::Rested => self.opening.history.iter_mut().for_each(History::save_gesture),
            Message::Painted(range, revision) => self.opening.painted = Some((range, revision)),
            Message::WhenSettled(waiter) => match &self.phase {
                Phase::Empty => drop(waiter.send(Err("No trace is open.".into()))),
                Phase::Failed(reason) => drop(waiter.send(Err(reason.clone()))),
                _ => self.opening.waiting.push(waiter),
            },
            Message::SwitchTheme => self.theme = theme::switch_from(self.theme),
        }
        Ok(())
    }

    fn settle(&mut self) {
        let Opening { session: Some(session), view, painted, waiting, is_retiming, compared, .. } = &mut self.opening
        else {
            return;
        };
        let beside = compared.others(Callback::noop()).sessions.first().map(|(_, own)| own.info.catalog.duration_s);
        let longest_s = beside.map_or(0.0, |own| own.max(session.info.catalog.duration_s));
        if view.longest_run_s != longest_s {
            Rc::make_mut(view).longest_run_s = longest_s;
        }
        if !*is_retiming && session.stage >= Stage::Read && session.info.timing != view.timing {
            session.client.send(&ToWorker::Retime(view.timing.clone()));
            *is_retiming = true;
        }
        if !*is_retiming && session.stage >= Stage::Read && *painted == Some((view.range, session.revision)) {
            self.phase = Phase::Ready;
            waiting.drain(..).for_each(|waiter| drop(waiter.send(Ok(session.clone()))));
        }
    }

    fn state(&self) -> Option<&'static str> {
        match self.phase {
            Phase::Empty => self.program.is_some().then_some("empty"),
            Phase::Loading(_) | Phase::Choosing(_) => Some("loading"),
            Phase::Ready => Some("ready"),
            Phase::Failed(_) => Some("error"),
        }
    }
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> App {
        let link = context.link();
        api::install(link);
        link.send_future(async { Message::Started(Program::fetch().await) });
        link.send_message_batch(linked_trace().map(Message::Open).into_iter().collect());
        App {
            program: None,
            spare_workers: None,
            phase: Phase::Empty,
            openings: 0,
            opening: Opening::default(),
            theme: theme::preferred(),
            act: link.callback(Message::Act),
            on_open: link.callback(Message::Open),
            on_painted: link.callback(|(range, revision)| Message::Painted(range, revision)),
            _drop_listeners: listen_for_drops(link.callback(Message::Open)),
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let is_quiet = matches!(message, Message::Painted(..) | Message::WhenSettled(_) | Message::Rested);
        let state = self.state();
        if let Err(reason) = self.handle(context, message) {
            self.close(Phase::Failed(reason));
        }
        self.settle();
        !is_quiet || state != self.state()
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (link, Opening { session, view, made, compared, .. }) = (context.link(), &self.opening);
        let (on_open, number) = (self.on_open.clone(), self.openings);
        let others =
            compared.others(link.callback(move |run| Message::Compare(number, compared::Message::Remove(run))));
        let content = match (&self.phase, session) {
            (_, Some(session)) => html! {
                <ContextProvider<Session> key={self.openings} context={session.clone()}>
                    if session.info.catalog.has_only_counts {
                        <Counts on_painted={&self.on_painted} />
                    } else {
                        <ContextProvider<Callback<Source>> context={&on_open}>
                            <ContextProvider<Others> context={others}>
                                <Explorer view={view.clone()} on_painted={&self.on_painted} />
                            </ContextProvider<Others>>
                        </ContextProvider<Callback<Source>>>
                    }
                </ContextProvider<Session>>
            },
            (Phase::Choosing(traces), _) => {
                html! { <Choice traces={traces.clone()} on_choose={link.callback(Message::Choose)} /> }
            }
            (Phase::Failed(reason), _) => html! { <Welcome failure={Some(reason.clone())} on_open={&on_open} /> },
            (Phase::Empty, _) => html! { <Welcome failure={None::<String>} on_open={&on_open} /> },
            _ => html! { <main /> },
        };
        html! {
            <ContextProvider<Theme> context={self.theme}>
                <ContextProvider<Callback<Action>> context={&self.act}>
                    <Header info={session.as_ref().map(|session| session.info.clone())} made={made.clone()}
                        on_switch_theme={link.callback(|()| Message::SwitchTheme)} />
                    <FileInputs {on_open} />
                    {content}
                    if let Phase::Loading(progress) = self.phase {
                        <ProgressBar {progress} on_cancel={link.callback(|()| Message::Close)} />
                    }
                </ContextProvider<Callback<Action>>>
            </ContextProvider<Theme>>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        if let Some(state) = self.state().filter(|&state| body().get_attribute("data-state").as_deref() != Some(state))
        {
            body().set_attribute("data-state", state).expect("the name is valid");
        }
    }
}
