use tracedrop_model::NoticeKind::*;
use tracedrop_model::{Attribute, AttributeValue, Category, Collective, CollectiveKind, MessageEnd};
use tracedrop_store::SeriesKind;

use crate::files::Files;
use crate::opened::{open, refusal};
use crate::otf2_writer::Field::*;
use crate::otf2_writer::{Archive, CHUNK_BYTES, MPI, UNDEFINED, numbers};

const MAPPING_TABLE: u8 = 5;
const CLOCK_OFFSET: u8 = 6;
const ATTRIBUTE_LIST: u8 = 6;
const MPI_SEND: u8 = 14;
const MPI_IRECV_REQUEST: u8 = 17;
const MPI_RECV: u8 = 18;
const MPI_IRECV: u8 = 19;

/// Many calls over several chunks, of regions whose ids take from no byte to four.
pub fn busy_archive() -> Archive {
    let mut archive = Archive::mpi(&[0, 1]);
    let regions = [0, 1, 0x100, 0x1_0001, 0x7000_0001];
    regions[2..].iter().for_each(|&id| archive.region(id, &format!("f{id:x}"), 1, 1));
    for (index, region) in (0..50).zip(regions.into_iter().cycle()) {
        let start = (1 << 60) + 10 * index;
        archive.call(0, start..start + index % 4, region).event(0, start + 5, MPI_SEND, numbers([1, 0, 7, 64]));
        archive.event(1, start + 8, MPI_RECV, numbers([0, 0, 7, 64]));
    }
    archive
}

#[test]
fn both_byte_orders_read_alike_over_many_chunks() {
    let mut archive = busy_archive();
    assert!(archive.files().0["t/0.evt"].len() > 4 * CHUNK_BYTES);
    let little = open(&archive.files());
    archive.is_big_endian = true;
    let big = open(&archive.files());
    assert_eq!(little.calls("rank 0")[49], format!("f70000001 {}..{}", (1u64 << 60) + 490, (1u64 << 60) + 491));
    assert_eq!((little.matched_messages(), little.summary.duration_s, little.notices()), (50, Some(0.498), vec![]));
    assert_eq!(
        (big.calls("rank 0"), big.figures(), big.dump()),
        (little.calls("rank 0"), little.figures(), little.dump())
    );
    assert_eq!(little.dump_in_pages(3), little.dump());
}

#[test]
fn lanes_are_named_by_world_rank_and_sorted_naturally() {
    let mut archive = Archive::mpi(&(0..12).rev().map(|index| index << 31).collect::<Vec<_>>());
    archive.location(1, "OMP thread 1", 2);
    let opened = open(&archive.call(11 << 31, 1..2, 0).files());
    assert_eq!(opened.lane_names()[..5], ["rank 0", "rank 1", "rank 2", "rank 2 · OMP thread 1", "rank 3"]);
    assert_eq!((opened.lane_names()[12], opened.calls("rank 0").len()), ("rank 11", 1));
    assert_eq!(opened.store.definitions.lanes[opened.lane("rank 2 · OMP thread 1")].path, ["node", "rank 2"]);
}

#[test]
fn paradigm_and_role_give_the_category() {
    let cases = [
        ("Sendrecv", MPI, 28, Category::Mpi),
        ("MPI_Recv", 1, 1, Category::Mpi),
        ("!$omp barrier", 3, 15, Category::Threading),
        ("!$omp for", 3, 3, Category::Compute),
        ("cudaMalloc", 5, 2, Category::Runtime),
        ("saxpy", 5, 40, Category::Gpu),
        ("fwrite", 22, 27, Category::Posix),
        ("H5Dwrite", 22, 27, Category::Io),
        ("read", 2, 1, Category::Compute),
    ];
    let mut archive = Archive::mpi(&[0]);
    for (id, (name, paradigm, role, _)) in (10..).zip(cases) {
        archive.region(id, name, paradigm, role);
        archive.call(0, id..id + 1, id);
    }
    let regions = open(&archive.files()).summary.regions;
    cases.iter().for_each(|&(name, .., category)| assert_eq!(regions[name].category, category, "{name}"));
}

#[test]
fn mapping_tables_make_local_ids_global() {
    let mut archive = Archive::mpi(&[0, 1]);
    archive.define_locally(0, MAPPING_TABLE, vec![Byte(3), Number(2), Byte(0), Number(1), Number(0)]);
    archive.define_locally(1, MAPPING_TABLE, vec![Byte(3), Number(1), Byte(1), Number(900), Number(2)]);
    let opened = open(&archive.call(0, 1..2, 0).call(0, 3..4, 2).call(1, 1..2, 900).call(1, 3..4, 0).files());
    assert_eq!(opened.calls("rank 0"), ["work 1..2", "MPI_Send 3..4"]);
    assert_eq!(opened.calls("rank 1"), ["MPI_Send 1..2", "main 3..4"]);
    opened.assert_dumps(&[
        "MAPPING_TABLE table=3 size=1 mode=1 local_to_global=[[900, 2]]",
        r#"ENTER@1 region="work"<1>"#,
    ]);
    assert_eq!(open(&archive.files().without("t/1.def")).notices(), [(MissingLocalDefinitions, 1), (Undefined, 1)]);
}

#[test]
fn clock_offsets_are_interpolated_segment_by_segment() {
    let mut archive = Archive::mpi(&[0]);
    for (ticks, offset) in [(100, -50i64), (200, 50), (300, 50)] {
        archive.define_locally(0, CLOCK_OFFSET, vec![Fixed(ticks), Number(offset as u64), Fixed(0)]);
    }
    let opened = open(&archive.call(0, 50..110, 1).call(0, 150..250, 1).call(0, 260..400, 1).files());
    assert_eq!(opened.calls("rank 0"), ["work -50..70", "work 150..300", "work 310..450"]);
}

#[test]
fn a_leave_closes_the_innermost_call_of_its_name_and_all_inside() {
    let mut archive = Archive::mpi(&[0]);
    archive.region(7, "work", 1, 1);
    archive.enter(0, 1, 0).enter(0, 2, 1).enter(0, 3, 2).leave(0, 4, 7).leave(0, 5, 2).event(0, 6, 25, vec![]);
    let opened = open(&archive.files());
    assert_eq!(opened.calls("rank 0"), ["MPI_Send 3..4", "work 2..4", "main 1..6"]);
    assert_eq!(opened.notices(), [(UnclosedCall, 1), (LeaveWithoutEnter, 1), (BadNesting, 1)]);
}

#[test]
fn ranks_are_those_of_the_communicator_and_any_thread_may_send() {
    let mut archive = Archive::mpi(&[10, 20, 30]);
    archive.communicator(1, &[2, 0]);
    archive.location(11, "helper", 0);
    archive.event(11, 1, MPI_SEND, numbers([0, 1, 5, 8])).event(30, 2, MPI_RECV, numbers([1, 1, 5, 8]));
    let opened = open(&archive.files());
    assert_eq!((opened.matched_messages(), opened.notices()), (1, vec![]));
    opened.assert_dumps(&[r#"MPI_SEND@1 receiver="rank 2"<0> comm="comm 1"<1> tag=5 bytes=8"#]);
}

#[test]
fn a_non_blocking_receive_remembers_when_it_was_posted() {
    let mut archive = Archive::mpi(&[0, 1]);
    archive.event(1, 3, MPI_IRECV_REQUEST, numbers([77])).event(1, 9, MPI_IRECV, numbers([0, 0, 5, UNDEFINED, 77]));
    let end = open(&archive.files()).rows::<MessageEnd>("rank 1", SeriesKind::Receives)[0];
    assert_eq!((end.posted.0, end.time.0, end.bytes), (3, 9, 0));
}

#[test]
fn a_collective_lasts_from_its_begin_to_its_end() {
    let mut archive = Archive::mpi(&[0, 1]);
    archive.event(0, 2, 22, vec![]).event(0, 7, 23, [vec![Byte(12)], numbers([0, 1, 8, 0])].concat());
    let opened = open(&archive.files());
    let Collective { span, kind, root, sent_bytes, .. } = opened.rows("rank 0", SeriesKind::Collectives)[0];
    assert_eq!((span.ticks(), kind, root, sent_bytes), (5, CollectiveKind::AllToOne, Some(opened.lane("rank 1")), 8));
}

#[test]
fn attributes_describe_the_call_that_follows_them() {
    let mut archive = Archive::mpi(&[0]);
    let name = archive.string("size");
    archive.define(11, vec![Number(4), name, Byte(8)]);
    archive.call(0, 1..1, 1).event(0, 2, ATTRIBUTE_LIST, vec![Number(1), Number(4), Byte(8), Number(-3i64 as u64)]);
    let opened = open(&archive.call(0, 2..3, 1).files());
    let [Attribute { time, call_depth, value, .. }] = opened.rows("rank 0", SeriesKind::Attributes)[..] else {
        panic!("one attribute")
    };
    assert_eq!((time.0, call_depth, value), (2, Some(0), AttributeValue::Signed(-3)));
    opened.assert_dumps(&[r#"ENTER@2 region="work"<1> attributes={size=-3}"#, r#"LEAVE@3 region="work"<1>"#]);
}

#[test]
fn metric_values_are_scaled() {
    let mut archive = Archive::mpi(&[0]);
    let name = archive.string("memory");
    let binary_kilo = [Byte(3), Byte(0x11), Byte(8), Byte(0), Number(10), name.clone()];
    archive.define(19, [&[Number(5), name.clone(), name][..], &binary_kilo].concat());
    archive.define(20, vec![Number(0), Byte(1), Number(5), Byte(2)]);
    archive.event(0, 1, 31, vec![Number(0), Byte(1), Byte(8), Number(-2i64 as u64)]);
    assert_eq!(open(&archive.files()).samples("rank 0", "memory"), [-2048.0]);
}

#[test]
fn sampled_stacks_get_a_layer_outside_the_summary() {
    let mut archive = Archive::mpi(&[0]);
    archive.define(34, numbers([0, 0, UNDEFINED, UNDEFINED]));
    archive.define(34, numbers([1, 1, UNDEFINED, 0]));
    [(1, 1), (2, 1), (3, 0), (4, 0)]
        .into_iter()
        .for_each(|(ticks, context)| _ = archive.event(0, ticks, 68, numbers([context, 0, 0])));
    let opened = open(&archive.files());
    assert_eq!(opened.calls("rank 0"), ["work 1..3", "main 1..4"]);
    assert!(opened.summary.regions.is_empty());
}

#[test]
fn unknown_records_and_appended_fields_are_stepped_over() {
    let mut archive = Archive::mpi(&[0]);
    archive.define(200, numbers([1, 2]));
    archive.event(0, 1, 201, vec![Byte(0xab)]).event(0, 2, 84, numbers([0, 12, 13])).call(0, 3..4, 1);
    let opened = open(&archive.files());
    assert_eq!((opened.calls("rank 0"), opened.notices()), (vec!["work 3..4".into()], vec![(UnknownRecord, 1)]));
    opened.assert_dumps(&[r#"UNKNOWN@1 id=201 undecoded="ab""#, "PROGRAM_END@2 exit_status=0"]);
}

#[test]
fn only_defined_locations_are_read_and_missing_ones_are_said() {
    let files = Archive::mpi(&[0, 1]).call(0, 1..2, 0).files();
    assert_eq!(open(&files.clone().with("t/9.evt", &files.0["t/0.evt"])).figures(), open(&files).figures());
    assert_eq!(open(&files.without("t/1.evt")).notices(), [(MissingFile, 1)]);
}

#[test]
fn files_chosen_without_their_folder_are_found_beside_the_anchor() {
    let files = busy_archive().files();
    let flat = Files(files.0.iter().map(|(path, content)| (path.replace("t/", ""), content.clone())).collect());
    assert_eq!(open(&flat).figures(), open(&files).figures());
}

#[test]
fn kinds_of_storage_that_cannot_be_read_are_refused_by_name() {
    let files = Archive::mpi(&[0]).files();
    for (offset, value, reason) in
        [(8, 3, "newer version"), (28, 2, "SION"), (28, 3, "without event files"), (29, 2, "compressed")]
    {
        assert!(refusal(&files.changed("t.otf2", |anchor| anchor[offset] = value)).contains(reason), "{reason}");
    }
}

#[test]
fn the_dump_shows_what_the_reference_library_wrote() {
    let opened = open(&Files::fixture("otf2-every-record"));
    let dump = opened.dump();
    assert!(!dump.iter().any(|line| line.contains("undecoded")));
    let events = dump.iter().filter(|line| line.split(' ').next().is_some_and(|kind| kind.contains('@')));
    assert_eq!(events.count() as u64, opened.summary.records.values().sum::<u64>());
    opened.assert_dumps(&[
        r#"CALLPATH_PARAMETER callpath=1 parameter="param1"<1> value=-7"#,
        r#"INTER_COMM id=5 name="bridge"<147> group_a=7 group_b=8 common_comm=0 flags=0"#,
        r#"INTERRUPT_GENERATOR id=0 name="timer"<155> mode=0 base=1 exponent=-6 period=1000"#,
    ]);
}
