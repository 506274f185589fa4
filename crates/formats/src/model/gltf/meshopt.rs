//! Buffer views under `KHR_meshopt_compression`, which adds a version of the attributes' bitstream and a filter for
//! colours to `EXT_meshopt_compression`. The library's own decoder of views takes only the older extension.

use meshoptimizer_rs::{Error, codec};

use super::json::Meshopt;

pub fn decode(packed: &Meshopt, source: &[u8]) -> Result<Vec<u8>, Error> {
    let (count, stride, workspace) = (packed.count, packed.byte_stride, &mut Default::default());
    let (mode, filter) = (codec::Mode::parse(&packed.mode)?, packed.filter.as_deref().unwrap_or("NONE"));
    if mode != codec::Mode::Attributes {
        return codec::decode_buffer_view(mode, codec::Filter::parse(filter)?, count, stride, source, workspace);
    }
    let mut bytes = codec::decode_vertex_buffer(count, stride, source, workspace)?;
    let unfilter = match filter {
        "NONE" => return Ok(bytes),
        "OCTAHEDRAL" => codec::decode_filter_oct,
        "QUATERNION" => codec::decode_filter_quat,
        "EXPONENTIAL" => codec::decode_filter_exp,
        "COLOR" => codec::decode_filter_color,
        _ => return Err(Error::InvalidParameter),
    };
    unfilter(&mut bytes, count, stride, workspace).map(|()| bytes)
}
