//! The dialog in which notes are pinned and views are strung into a tour.

use std::rc::Rc;

use tracedrop_engine::diagnosis::Timing;
use tracedrop_engine::guide::{Guide, Note, Step};
use tracedrop_render::units;
use tracedrop_worker::protocol::Stage;
use web_sys::{HtmlDialogElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::{Message, Props};
use crate::widgets::{checked_input, typed};

/// Makes callbacks that each change the guide in one way.
struct Edits<'a>(&'a Rc<Guide>, &'a Callback<Message>);

impl Edits<'_> {
    fn with<T: 'static>(&self, change: impl Fn(&mut Guide, T) + 'static) -> Callback<T> {
        let guide = self.0.clone();
        self.1.reform(move |input| {
            let mut changed = Guide::clone(&guide);
            change(&mut changed, input);
            Message::Edit(changed)
        })
    }

    fn line(&self, label: String, text: &str, field: impl Fn(&mut Guide) -> &mut String + 'static) -> Html {
        let oninput = self.with(move |guide, event: InputEvent| *field(guide) = typed(&event));
        html! { <input aria-label={label.clone()} placeholder={label} value={text.to_owned()} {oninput} /> }
    }

    fn note(&self, index: usize, note: &Note) -> Html {
        let on_time = self.with(move |guide, at_s| guide.notes[index].at_s = at_s);
        html! {
            <li>
                {checked_input("At", "time", units::moment(note.at_s, 1e-9), units::parse_seconds, &on_time)}
                {self.line(format!("Note {}", index + 1), &note.text, move |guide| &mut guide.notes[index].text)}
                <button aria-label={format!("Remove note {}", index + 1)}
                    onclick={self.with(move |guide, _| drop(guide.notes.remove(index)))}>{"×"}</button>
            </li>
        }
    }

    fn step(&self, index: usize, step: &Step) -> Html {
        let oninput = self.with(move |guide, event: InputEvent| {
            guide.tour[index].text = event.target_unchecked_into::<HtmlTextAreaElement>().value();
        });
        html! {
            <li>
                <textarea aria-label={format!("Step {}", index + 1)} placeholder="What to see here" value={step.text.clone()} {oninput} />
                <button aria-label={format!("Move step {} up", index + 1)} disabled={index == 0}
                    onclick={self.with(move |guide, _| guide.tour.swap(index - 1, index))}>{"↑"}</button>
                <button aria-label={format!("Remove step {}", index + 1)}
                    onclick={self.with(move |guide, _| drop(guide.tour.remove(index)))}>{"×"}</button>
            </li>
        }
    }
}

#[component]
pub fn GuideEditor(props: &Props) -> Html {
    let (Props { session, view, shared, on_share }, dialog) = (props, use_node_ref());
    let (guide, own_dialog, own) = (&shared.guide, dialog.clone(), props.clone());
    let open = move |_| own_dialog.cast::<HtmlDialogElement>().iter().for_each(|dialog| _ = dialog.show_modal());
    let edits = Edits(guide, on_share);
    let chosen_s = view.picked_call().map(|call| call.start_s).or(view.marked.map(|marked| marked.from_s));
    let at_s = chosen_s.unwrap_or(view.visible(&session.info.catalog).at(0.5));
    let pin = edits.with(move |guide, _| guide.notes.push(Note { at_s, text: String::new() }));
    let append = edits.with(|guide, view| guide.tour.push(Step { text: String::new(), view }));
    let add_step = move |_| {
        let (link, append) = (own.view_link(), append.clone());
        wasm_bindgen_futures::spawn_local(
            async move { link.await.iter().for_each(|link| append.emit(link.fragment())) },
        );
    };
    html! {
        <>
            if !guide.tour.is_empty() && shared.step.is_none() {
                <button class="primary" onclick={on_share.reform(|_| Message::Step(Some(0)))}>{"Start the tour"}</button>
            }
            <button disabled={session.stage < Stage::Read} onclick={open}>{"Notes and tour"}</button>
            <dialog ref={dialog} class="guide" aria-label="Notes and tour">
                <h2>{"Notes"}</h2>
                <ul>{for guide.notes.iter().enumerate().map(|(index, note)| edits.note(index, note))}</ul>
                <button disabled={view.timing != Timing::Recorded} onclick={pin}>{"Pin a note"}</button>
                <span class="facts">{"at the picked call, the marked range or the middle of the view"}</span>
                <h2>{"Tour"}</h2>
                <ol>{for guide.tour.iter().enumerate().map(|(index, step)| edits.step(index, step))}</ol>
                <button onclick={add_step}>{"Add this view as a step"}</button>
                <h2>{"In a gallery"}</h2>
                {edits.line("Title".into(), &guide.title, |guide| &mut guide.title)}
                {edits.line("One line about it".into(), &guide.description, |guide| &mut guide.description)}
                {edits.line("How it was made".into(), &guide.origin, |guide| &mut guide.origin)}
                <p class="note">{"“Copy link” carries the notes and the tour. Saving the trace as a .tdrop keeps all of this."}</p>
                <form method="dialog"><button>{"Close"}</button></form>
            </dialog>
        </>
    }
}
