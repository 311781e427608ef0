//! Every compression gives the same content, or says how it ended.

use std::io::{Read, Write};

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tracedrop_source::{Ending, FileSet, Memory};

const ENDINGS: [&str; 4] = ["gz", "zst", "xz", "bz2"];

fn compressed(ending: &str, content: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    match ending {
        "gz" => flate2::write::GzEncoder::new(&mut bytes, Default::default()).write_all(content).unwrap(),
        "bz2" => bzip2::write::BzEncoder::new(&mut bytes, Default::default()).write_all(content).unwrap(),
        "zst" => bytes = compress_to_vec(content, CompressionLevel::Fastest),
        _ => {
            let mut writer = lzma_rust2::XzWriter::new(&mut bytes, lzma_rust2::XzOptions::with_preset(0)).unwrap();
            writer.write_all(content).unwrap();
            writer.finish().unwrap();
        }
    }
    bytes
}

fn lines() -> Vec<u8> {
    (0..5000u64).flat_map(|number| format!("{}\n", number * number).into_bytes()).collect()
}

fn read(name: &str, stored: &[u8]) -> (Vec<u8>, Ending) {
    let memory = Memory::default();
    let file = FileSet::new(vec![memory.add(name, stored)]).entries()[0].clone();
    let (mut input, mut content) = (file.decompressed(&memory).unwrap().0.open(&memory).unwrap(), Vec::new());
    input.read_to_end(&mut content).unwrap();
    (content, input.ending())
}

#[test]
fn the_content_decides_whatever_the_name_says() {
    for ending in ENDINGS {
        for name in [&format!("run.{ending}"), "run", "run.GZ"] {
            assert!(read(name, &compressed(ending, &lines())) == (lines(), Ending::Whole), "{ending} as {name}");
        }
    }
    assert!(read("run.gz", &lines()) == (lines(), Ending::Whole));
}

#[test]
fn streams_in_a_row_are_one_file() {
    for ending in ENDINGS {
        let stored = [compressed(ending, b"one "), compressed(ending, b""), compressed(ending, b"two")].concat();
        assert_eq!(read("run", &stored), (b"one two".to_vec(), Ending::Whole), "{ending}");
    }
    let skipped = b"\x50\x2a\x4d\x18\x02\0\0\0ab".as_slice();
    assert_eq!(read("run", &[skipped, &compressed("zst", b"one"), skipped].concat()), (b"one".to_vec(), Ending::Whole));
}

#[test]
fn a_cut_or_a_changed_byte_is_never_taken_for_the_whole() {
    for ending in ENDINGS {
        let stored = compressed(ending, &lines());
        for at in (10..stored.len()).step_by(997) {
            let (content, how) = read("run", &stored[..at]);
            assert!(how != Ending::Whole && lines().starts_with(&content), "{ending} cut at {at}");
            let mut changed = stored.clone();
            changed[at] ^= 0x10;
            let (content, how) = read("run", &changed);
            assert!(how != Ending::Whole || content == lines(), "{ending} changed at {at}");
        }
    }
}

#[test]
fn a_window_beyond_the_limit_is_refused() {
    let memory = Memory::default();
    let of_two_gib = memory.add("run", b"\x28\xb5\x2f\xfd\x00\xa8\x01\0\0");
    assert!(of_two_gib.decompressed(&memory).unwrap_err().to_string().contains("more than 256 MiB of memory"));
}

#[test]
fn a_compressed_file_stands_for_the_plain_one_unless_that_is_there() {
    let memory = Memory::default();
    let files = FileSet::new(["a.def.xz", "b.def.gz", "b.def"].map(|path| memory.add(path, b"")).into());
    assert_eq!(["a.def", "b.def"].map(|path| files.find(path).unwrap().path.as_str()), ["a.def.xz", "b.def"]);
}
