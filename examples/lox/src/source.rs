//! Makes a script read the same whichever editor saved it.

use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Read};

/// Decodes by the byte order mark, if there is one, and turns each CR LF or CR into LF.
///
/// Bytes that are not UTF-8 are kept, since a string may hold any.
pub fn read(input: impl Read) -> io::Result<Vec<u8>> {
    let mut source = Vec::new();
    let mut decoder = DecodeReaderBytesBuilder::new();
    (decoder.utf8_passthru(true).strip_bom(true).build(input)).read_to_end(&mut source)?;

    let mut previous = 0;
    source.retain_mut(|byte| {
        let ends_pair = previous == b'\r' && *byte == b'\n';
        previous = *byte;
        if *byte == b'\r' {
            *byte = b'\n';
        }
        !ends_pair
    });
    Ok(source)
}
