//! The page's life: from empty, through loading, to a trace with a view.

use std::rc::Rc;

use futures::channel::oneshot;
use gloo::events::EventListener;
use gloo::utils::{body, document, window};
use tracedrop_engine::guide::Guide;
use tracedrop_engine::link::Link;
use tracedrop_render::Theme;
use tracedrop_render::axis::Range;
use tracedrop_worker::protocol::{Stage, ToPage, ToWorker};
use yew::prelude::*;

use crate::compared::{self, Compared, Others};
use crate::counts::Counts;
use crate::engine::{Client, Program, Session, Workers};
use crate::explorer::Explorer;
use crate::following::{self, Following};
use crate::header::Header;
use crate::history::History;
use crate::open::{Choice, FileInputs, Input, NamedFile, Progress, ProgressBar, Source, Welcome, listen_for_drops};
use crate::share::{self, Mirror, Remark, Shared, Tour, address};
use crate::view::{Action, Tab, View};
use crate::{api, theme};

pub enum Message {
    Started(Result<Program, String>),
    Open(Source),
    /// The address has changed, or is to be tried again.
    Navigated,
    /// Each number is that of the opening which it belongs to.
    Gathered(u32, Result<Input, String>),
    News(u32, ToPage),
    Followed(u32, Box<following::Answer>),
    Choose(usize),
    Close,
    Act(Action),
    Share(share::Message),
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
    /// It came before the workers' code did.
    early_input: Option<Input>,
    client: Option<Rc<Client>>,
    session: Option<Session>,
    view: Rc<View>,
    history: Option<History>,
    /// One timing at a time, so that a slider's steps do not pile up.
    is_retiming: bool,
    /// The trace itself, if it was made in this page and is nowhere else.
    made: Option<NamedFile>,
    compared: Compared,
    shared: Shared,
    following: Following,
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
    /// It waits for its trace to be read, and if that is a local one, to be dropped.
    awaited: Option<Link>,
    theme: Theme,
    // Made once, so that they compare equal and spare their users a render.
    act: Callback<Action>,
    on_open: Callback<Source>,
    on_painted: Callback<(Option<Range>, u32)>,
    on_share: Callback<share::Message>,
    _listeners: Vec<EventListener>,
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

    fn open(&mut self, context: &Context<Self>, source: Source) {
        self.close(Phase::Loading(Progress::begin()));
        match &source {
            Source::Made(file) => self.opening.made = Some(file.clone()),
            Source::Url(url) => self.opening.shared.url = Some(url.clone()),
            _ => {}
        }
        let number = self.openings;
        context.link().send_future(async move { Message::Gathered(number, source.input().await) });
    }

    /// Back and forward return to a view. Any other address is followed as a link.
    fn navigate(&mut self, context: &Context<Self>) {
        let returned = self.opening.history.as_ref().and_then(History::current);
        self.opening.history.iter_mut().for_each(History::drop_gesture);
        if let Some(view) = returned {
            (self.opening.view, self.opening.following) = (view.into(), Following::default());
            return;
        }
        if let Some(url) = address::trace().filter(|url| self.opening.shared.url.as_ref() != Some(url)) {
            self.open(context, Source::Url(url));
        }
        match Link::parse(&address::fragment()) {
            Ok(link) => self.awaited = link,
            Err(reason) => (self.awaited, self.opening.following.remark) = (None, Some(reason)),
        }
        self.follow_awaited(context);
    }

    fn follow_awaited(&mut self, context: &Context<Self>) {
        let Some(session) = self.opening.session.as_ref().filter(|session| session.stage >= Stage::Read) else {
            return;
        };
        match self.awaited.as_ref().and_then(|link| link.file.as_ref()).filter(|file| !file.is(&session.info)) {
            Some(file) => {
                let remark = format!("The link shows a view of {}, which is another trace. Drop that one.", file.path);
                self.opening.following.remark = Some(remark);
            }
            None => self.awaited.take().into_iter().for_each(|link| self.follow(context, link)),
        }
    }

    fn follow(&mut self, context: &Context<Self>, link: Link) {
        let (Opening { following, shared, compared, .. }, number) = (&mut self.opening, self.openings);
        match following.start(link, shared) {
            Ok(link) => {
                compared.set_urls(link.compared, &context.link().callback(move |own| Message::Compare(number, own)));
                following.remark = link.compared_files.get(compared.names().1.len()).map(|path| {
                    format!("This view has {path} beside the trace. Drop it while the Compare tab is open.")
                });
            }
            Err(reason) => following.remark = Some(reason),
        }
    }

    fn share(&mut self, context: &Context<Self>, message: share::Message) {
        let Opening { shared, following, history, view, .. } = &mut self.opening;
        match message {
            share::Message::Edit(guide) => {
                shared.step = shared.step.filter(|&step| step < guide.tour.len());
                shared.guide = guide.into();
            }
            share::Message::Step(None) => shared.step = None,
            share::Message::Step(step) => {
                history.iter_mut().for_each(|history| history.record(view, false));
                self.follow(context, Link { step, starts_tour: true, ..Link::default() });
            }
            share::Message::Dismiss => following.remark = None,
        }
    }

    fn choose(&mut self, index: usize) {
        self.opening.client.iter().for_each(|client| client.send(&ToWorker::Choose(index)));
        (self.phase, self.opening.shared.was_chosen) = (Phase::Loading(Progress::begin()), true);
    }

    fn awaited_path(&self) -> Option<&String> {
        Some(&self.awaited.as_ref()?.file.as_ref()?.path)
    }

    fn read(&mut self, context: &Context<Self>, input: Input) -> Result<(), String> {
        let Some(program) = &self.program else {
            self.opening.early_input = Some(input);
            return Ok(());
        };
        let workers = self.spare_workers.take().map_or_else(|| program.as_ref()?.start_workers(), Ok)?;
        let number = self.openings;
        let on_news = context.link().callback(move |news| Message::News(number, news));
        self.opening.client = Some(Client::open(workers, &input, on_news)?);
        Ok(())
    }

    fn hear(&mut self, context: &Context<Self>, news: ToPage) -> Result<(), String> {
        let (opening, link) = (&mut self.opening, context.link());
        match (news, &mut self.phase, opening.client.clone()) {
            (ToPage::Failed(reason), ..) => return Err(reason),
            (ToPage::Choice(traces), ..) => match traces.iter().position(|own| Some(&own.0) == self.awaited_path()) {
                Some(index) => self.choose(index),
                None => self.phase = Phase::Choosing(traces),
            },
            (ToPage::Downloading { bytes, total_bytes }, Phase::Loading(progress), _) => {
                *progress = progress.advanced("Downloading", bytes, total_bytes);
            }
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
                let is_new = opening.session.as_ref().is_none_or(|session| session.stage < Stage::Read);
                if is_new && opening.view.panel.tab == Tab::default() {
                    Rc::make_mut(&mut opening.view).panel.tab = View::first(&info).panel.tab;
                }
                if opening.session.is_none() {
                    opening.shared.guide = info.guide.clone().into();
                }
                document().set_title(&format!("{} – tracedrop", info.path));
                opening.session = Some(Session::after(opening.session.as_ref(), client, stage, *info));
                opening.history.get_or_insert_with(|| History::new(&opening.view, link.callback(|()| Message::Rested)));
                if is_new {
                    self.follow_awaited(context);
                }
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
                self.opening.early_input.take().map(|input| self.read(context, input)).transpose()?;
            }
            Message::Open(source)
                if self.opening.view.panel.tab == Tab::Compare && !matches!(source, Source::Part(..)) =>
            {
                let number = self.openings;
                context.link().send_future(async move {
                    Message::Compare(number, compared::Message::Add(source.input().await, None))
                });
            }
            Message::Open(source) => {
                self.open(context, source);
                self.awaited.take_if(|link| link.file.is_none());
                let fragment = self.awaited.as_ref().map(|link| link.view.as_str());
                address::show(self.opening.shared.url.as_deref(), fragment.unwrap_or_default());
            }
            Message::Navigated => self.navigate(context),
            Message::Gathered(number, _)
            | Message::News(number, _)
            | Message::Compare(number, _)
            | Message::Followed(number, _)
                if number != self.openings => {}
            Message::Gathered(_, input) => self.read(context, input?)?,
            Message::News(_, news) => self.hear(context, news)?,
            Message::Followed(_, answer) => {
                if let Some(view) = self.opening.following.take(*answer) {
                    self.opening.history.iter().for_each(|history| history.replace(&view));
                    self.opening.view = view.into();
                }
            }
            Message::Choose(index) => self.choose(index),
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
            Message::Share(message) => self.share(context, message),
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

    fn settle(&mut self, context: &Context<Self>) {
        let Opening { session: Some(session), view, painted, waiting, is_retiming, compared, following, .. } =
            &mut self.opening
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
        if *is_retiming || session.stage < Stage::Read {
            return;
        }
        let number = self.openings;
        following.ask(session, context.link().callback(move |answer| Message::Followed(number, Box::new(answer))));
        if following.is_done() && *painted == Some((view.range, session.revision)) {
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
        link.send_message(Message::Navigated);
        if let Some(parts) = address::embedding() {
            body().set_class_name(if parts == "summaries" { "embedded" } else { "embedded bare" });
        }
        let (mut listeners, on_navigated) =
            (listen_for_drops(link.callback(Message::Open)), link.callback(|()| Message::Navigated));
        listeners.push(EventListener::new(&window(), "popstate", move |_| on_navigated.emit(())));
        App {
            program: None,
            spare_workers: None,
            phase: Phase::Empty,
            openings: 0,
            opening: Opening::default(),
            awaited: None,
            theme: theme::preferred(),
            act: link.callback(Message::Act),
            on_open: link.callback(Message::Open),
            on_painted: link.callback(|(range, revision)| Message::Painted(range, revision)),
            on_share: link.callback(Message::Share),
            _listeners: listeners,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let is_quiet = matches!(message, Message::Painted(..) | Message::WhenSettled(_) | Message::Rested);
        let state = self.state();
        if let Err(reason) = self.handle(context, message) {
            self.close(Phase::Failed(reason));
        }
        self.settle(context);
        !is_quiet || state != self.state()
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (link, Opening { session, view, made, compared, shared, following, .. }) = (context.link(), &self.opening);
        let (on_open, number) = (self.on_open.clone(), self.openings);
        let others =
            compared.others(link.callback(move |run| Message::Compare(number, compared::Message::Remove(run))));
        let open = session.clone().map(|session| share::Props {
            session,
            view: view.clone(),
            shared: Shared { compared: compared.names(), ..shared.clone() },
            on_share: self.on_share.clone(),
        });
        let welcome = |failure: Option<&String>| {
            let (failure, awaited) = (failure.cloned(), self.awaited_path().cloned());
            html! { <Welcome {failure} {awaited} on_open={&on_open} on_retry={link.callback(|()| Message::Navigated)} /> }
        };
        let content = match (&self.phase, session) {
            (_, Some(session)) => html! {
                <ContextProvider<Session> key={self.openings} context={session.clone()}>
                    if session.info.catalog.has_only_counts {
                        <Counts on_painted={&self.on_painted} />
                    } else {
                        <ContextProvider<Callback<Source>> context={&on_open}>
                            <ContextProvider<Others> context={others}>
                                <ContextProvider<Rc<Guide>> context={shared.guide.clone()}>
                                    <Explorer view={view.clone()} on_painted={&self.on_painted} />
                                </ContextProvider<Rc<Guide>>>
                            </ContextProvider<Others>>
                        </ContextProvider<Callback<Source>>>
                    }
                </ContextProvider<Session>>
            },
            (Phase::Choosing(traces), _) => {
                html! { <Choice traces={traces.clone()} on_choose={link.callback(Message::Choose)} /> }
            }
            (Phase::Failed(reason), _) => welcome(Some(reason)),
            (Phase::Empty, _) => welcome(None),
            _ => html! { <main /> },
        };
        html! {
            <ContextProvider<Theme> context={self.theme}>
                <ContextProvider<Callback<Action>> context={&self.act}>
                    <Header open={open.clone()} made={made.clone()}
                        on_switch_theme={link.callback(|()| Message::SwitchTheme)} />
                    <FileInputs {on_open} />
                    if let Some(text) = following.remark.clone() {
                        <Remark {text} on_share={&self.on_share} />
                    }
                    if let Some(open) = open {
                        <Tour ..open.clone() />
                        if following.is_done() && matches!(self.phase, Phase::Ready) {
                            <Mirror ..open />
                        }
                    }
                    <>{content}</>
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
