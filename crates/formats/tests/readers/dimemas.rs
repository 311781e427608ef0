use tracedrop_formats::{Phases, Rewrite};
use tracedrop_model::NoticeKind;

use crate::files::Files;
use crate::opened::open;

const CUT: Rewrite = Rewrite { phases: Phases { begin: None, end: None }, translates: false };

fn dim(records: &str) -> Files {
    let names = "EVENT_TYPE\n9 50000001 MPI\nVALUES\n1 MPI_Send\n2 MPI_Recv\n";
    Files::one("run.dim", format!("#DIMEMAS:\"run\":0:2(1,1),1|{records}|").replace('|', "\n")).with("other.pcf", names)
}

/// Rank 1 waits 3 ns for a message, and then both meet.
pub fn halo() -> Files {
    dim("d:1:1:2:0:1|1:0:0:4e-9|20:0:0:50000001:1|2:0:0:1:64:7:1:0|20:0:0:50000001:0|10:0:0:0:1:0:0:0:0:1|\
         1:1:0:0.000000001|20:1:0:50000001:2|3:1:0:0:-1:64:7:1:0|20:1:0:50000001:0|10:1:0:0:1:0:0:0:0|s:0:12")
}

#[test]
fn a_replay_gives_the_calls_their_times() {
    let opened = open(&halo());
    assert_eq!(
        (opened.calls("rank 0"), opened.calls("rank 1")),
        (vec!["MPI_Send 4..4".into()], vec!["MPI_Recv 1..4".into()])
    );
    assert_eq!((opened.matched_messages(), opened.notices()), (1, vec![]));
    opened.assert_dumps(&["NX send task=0 thread=0 to_task=1 bytes=64 tag=7 communicator=1 flags=0"]);
}

#[test]
fn a_dim_becomes_a_trf_with_its_names() {
    let opened = open(&Files::one("cut.trf", open(&halo()).rewritten(CUT).unwrap()));
    assert!(opened.calls("rank 1").contains(&"MPI_Recv 1001..1004".to_owned()));
    assert_eq!((opened.summary.records["global OP"], opened.notices()), (2, vec![]));
}

#[test]
fn bursts_stand_in_where_there_are_no_calls() {
    assert_eq!(open(&dim("1:0:0:2e-9|1:0:0:1e-9")).calls("rank 0"), ["CPU burst 0..2", "CPU burst 2..3"]);
}

#[test]
fn a_deadlock_names_who_waits_and_keeps_what_came_before() {
    let opened = open(&dim("1:0:0:2e-9|3:0:0:1:8:5:1:0|1:0:0:1|1:1:0:nan|1:1:0:5e-9"));
    assert_eq!(opened.notices(), [(NoticeKind::Deadlock, 1), (NoticeKind::BadRecord, 1)]);
    assert!(
        opened.summary.notices[0].text.contains("rank 0 waits to receive from rank 1 with tag 5 at run.dim, line 3")
    );
    assert_eq!(opened.calls("rank 0"), ["CPU burst 0..2"]);
}

#[test]
fn what_cannot_be_rewritten_is_refused_with_the_reason() {
    for (records, translates, reason) in [
        ("1:0:0:1|1:0:1:1", false, "it has threads already (line 3)"),
        ("1:0:0:1|1:1:0:1|1:0:0:1", false, "process 0 do not stand together"),
        ("10:0:0:0:1:0:0:0:0:0", false, "non-blocking collective"),
        ("1:0:0:one", false, "line 2 is malformed"),
        ("1:0:0:1", true, "marks no tasks"),
    ] {
        let refusal = open(&dim(records)).rewritten(Rewrite { translates, ..CUT }).unwrap_err().to_string();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let clean = Files::fixture("dimemas-tasks");
    let saved = clean.changed("stencil.trf", |bytes| {
        *bytes = format!("\u{feff}\n{}", String::from_utf8_lossy(bytes).replace('\n', " \r\n").trim_end()).into_bytes();
    });
    assert_eq!((open(&saved).figures(), open(&saved).notices()), (open(&clean).figures(), vec![]));
}
