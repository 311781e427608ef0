//! Writes a made-up run as a packed file, from which `tracedrop convert` makes the other formats, and prints the
//! totals that any reader of it must find.

mod run;
mod shapes;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use clap::Parser;
use pollster::block_on;
use tracedrop_engine::native::Disk;
use tracedrop_ingest::match_messages;
use tracedrop_model::{Definitions, Pace};
use tracedrop_source::Storage;
use tracedrop_store::{Pages, Store, packed};

use crate::run::Run;
use crate::shapes::Shape;

#[derive(Parser)]
struct Arguments {
    shape: Shape,
    /// At least so many
    events: u64,
    lanes: usize,
    seed: u64,
    output: PathBuf,
}

fn main() -> anyhow::Result<()> {
    let Arguments { shape, events, lanes, seed, output } = Arguments::parse();
    let definitions = Definitions { ticks_per_second: Some(1_000_000_000), ..Definitions::default() };
    let mut store = Store::new(definitions);
    store.pages = Pages::within(Disk::default().budget());
    let mut run = Run::new(&mut store, lanes, seed);
    shape.play(&mut run, events);
    let totals = run.finish();

    let (pace, mut file) = (Pace::default(), BufWriter::with_capacity(1 << 20, File::create(output)?));
    let pairs = block_on(match_messages(&store, &pace));
    block_on(packed::write((&store, &pairs), store.definitions.clone(), &Default::default(), &mut file, &pace))?;
    store.pages.check().and(pairs.pages.check())?;
    file.flush()?;
    println!("{}", serde_json::to_string(&totals)?);
    Ok(())
}
