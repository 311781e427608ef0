//! The general-purpose compressions, told apart by their first bytes.

use std::io::{self, BufRead, Cursor, ErrorKind, Read};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;
use lzma_rust2::XzReader;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

pub(crate) const ENDINGS: [&str; 4] = [".gz", ".zst", ".xz", ".bz2"];
const MAGIC_BYTES: u64 = 6;
/// A file's header says how much memory it needs. This is enough for every preset of xz and zstd.
const WINDOW_LIMIT_MIB: u32 = 256;

#[derive(Clone, Copy)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

impl Compression {
    pub fn recognise(head: &[u8]) -> Option<Compression> {
        match head {
            [0x1f, 0x8b, ..] => Some(Compression::Gzip),
            // pzstd starts with a frame that is to be skipped.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Compression::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Compression::Xz),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Compression::Bzip2),
            _ => None,
        }
    }
}

/// What `stored` holds, through all the streams that parallel compressors and `cat` put in a row. If it is not
/// compressed after all, as when a browser has unpacked a download, it is read as it is.
pub(crate) fn decompress(mut stored: impl BufRead + 'static) -> io::Result<Box<dyn Read>> {
    let mut magic = Vec::new();
    stored.by_ref().take(MAGIC_BYTES).read_to_end(&mut magic)?;
    let (compression, stored) = (Compression::recognise(&magic), Cursor::new(magic).chain(stored));
    Ok(match compression {
        Some(Compression::Gzip) => Box::new(MultiGzDecoder::new(stored)),
        Some(Compression::Zstd) => Box::new(ZstdFrames::new(stored)),
        Some(Compression::Xz) => Box::new(XzReader::new_mem_limit(stored, true, WINDOW_LIMIT_MIB << 10)),
        Some(Compression::Bzip2) => Box::new(MultiBzDecoder::new(stored)),
        None => Box::new(stored),
    })
}

/// The library reads one frame, and leaves its checksum to the caller.
struct ZstdFrames<R> {
    stored: R,
    frame: FrameDecoder,
}

impl<R: BufRead> ZstdFrames<R> {
    fn new(stored: R) -> Self {
        let mut frame = FrameDecoder::new();
        frame.set_max_window_size(u64::from(WINDOW_LIMIT_MIB) << 20);
        ZstdFrames { stored, frame }
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let ZstdFrames { stored, frame } = self;
        while frame.can_collect() == 0 {
            let outcome = match frame.is_finished() {
                false => frame.decode_blocks(&mut *stored, BlockDecodingStrategy::UptoBlocks(1)).map(drop),
                true if frame
                    .get_checksum_from_data()
                    .is_some_and(|sum| Some(sum) != frame.get_calculated_checksum()) =>
                {
                    return Err(ErrorKind::InvalidData.into());
                }
                true if stored.fill_buf()?.is_empty() => return Ok(0),
                true => frame.reset(&mut *stored),
            };
            match outcome {
                Ok(()) => {}
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                    io::copy(&mut stored.take(length.into()), &mut io::sink())?;
                }
                Err(FrameDecoderError::WindowSizeTooBig { .. }) => return Err(ErrorKind::OutOfMemory.into()),
                Err(_) if stored.fill_buf()?.is_empty() => return Err(ErrorKind::UnexpectedEof.into()),
                Err(_) => return Err(ErrorKind::InvalidData.into()),
            }
        }
        frame.read(buffer)
    }
}

pub(crate) fn window_too_large() -> io::Error {
    io::Error::other(format!("its compression needs more than {WINDOW_LIMIT_MIB} MiB of memory, so unpack it first"))
}
