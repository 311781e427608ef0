use tracedrop_model::NoticeKind;
use zip::CompressionMethod::{Deflated, Stored};

use crate::files::{Files, gzip, open_ended_zlib};
use crate::opened::{open, refusal};
use crate::otf2::busy_archive;
use crate::recognition::clutter;

#[test]
fn every_kind_of_archive_gives_what_the_folder_does() {
    let otf = Files::fixture("otf-every-record");
    let otf = otf.clone().with("all.1.events.z", open_ended_zlib(&otf.0["all.1.events"])).without("all.1.events");
    for files in [otf, busy_archive().files()] {
        let plain = open(&files);
        let folder = files.and(clutter()).under(&"a long folder name ".repeat(8));
        let tgz = gzip(&folder.tar());
        let nested = Files::one("inner.tgz", &tgz).zip(Deflated);
        // The name plays no part.
        for archive in [folder.tar(), tgz, folder.zip(Deflated), folder.zip(Stored), nested] {
            let packed = open(&Files::one("download", archive));
            assert_eq!((packed.figures(), packed.notices()), (plain.figures(), plain.notices()));
            assert_eq!(packed.dump_in_pages(100), plain.dump());
        }
    }
}

#[test]
fn a_tar_that_is_cut_short_opens_as_far_as_it_goes() {
    let mut tar = busy_archive().files().tar();
    tar.truncate(tar.len() - 2000);
    let opened = open(&Files::one("run.tar", tar));
    assert_eq!(opened.notices()[..2], [(NoticeKind::DamagedArchive, 1), (NoticeKind::CutShort, 1)]);
    assert!(opened.calls("rank 0").len() == 50 && (1..50).contains(&opened.matched_messages()));
}

#[test]
fn an_archive_cut_before_the_trace_begins_is_blamed() {
    let files = busy_archive().files();
    let (tar, tgz, zip) = (files.tar(), gzip(&files.tar()), files.zip(Deflated));
    for cut in [&tar[..600], &tgz[..20], &tgz[..tgz.len() / 4]] {
        assert!(refusal(&Files::one("run", cut)).contains("run is damaged: the archive ends before"));
    }
    assert!(refusal(&Files::one("run", &zip[..zip.len() / 2])).contains("cut short or damaged"));
}

#[test]
fn a_changed_byte_in_a_zip_member_is_noticed() {
    let mut zip = Files::fixture("otf-every-record").zip(Stored);
    let creator = zip.windows(9).position(|bytes| bytes == b"generator").unwrap();
    zip[creator] = b'G';
    assert_eq!(open(&Files::one("run.zip", zip)).notices()[0], (NoticeKind::DamagedFile, 1));
}

#[test]
fn archives_are_not_unpacked_without_end() {
    let nested = (0..4).fold(busy_archive().files(), |files, _| Files::one("box.tar", files.tar()));
    assert!(refusal(&nested).contains("nested more than 3 deep"));
}
