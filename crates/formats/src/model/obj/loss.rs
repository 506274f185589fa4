//! OBJ has neither counts nor an ending, so a file that is cut off shows only in what it leaves unfinished.

use super::super::text::Text;
use super::{Corner, Parser, uncommented};

/// Models that were edited often keep a few vertices that nothing uses.
const FEW_UNUSED: usize = 16;
/// A file with more triangles was not typed, and most programs end their last line.
const FEW_TRIANGLES: usize = 100;

impl Parser<'_> {
    /// Whether it has many triangles, and a side of its last face is on only one of them.
    fn ends_at_an_opening(&self) -> bool {
        let triangles = || self.parts.values().flat_map(|part| &part.triangles);
        let is_open = |(from, to): (&Corner, &Corner)| {
            let has = |triangle: &[Corner; 3], end: &Corner| triangle.iter().any(|corner| corner[0] == end[0]);
            triangles().filter(|triangle| has(triangle, from) && has(triangle, to)).nth(1).is_none()
        };
        let mut sides = self.corners.iter().zip(self.corners.iter().cycle().skip(1)).take(4);
        triangles().nth(FEW_TRIANGLES).is_some() && sides.any(is_open)
    }

    /// A warning, if there is a sign that the file is cut off.
    pub(super) fn loss(&self, text: Text) -> Option<String> {
        let last_line = text.all.trim_end().rsplit(['\n', '\r']).next().unwrap_or_default();
        let (mut last, is_unended) = (uncommented(last_line), !text.all.ends_with(['\n', '\r']));
        let (keyword, count) = (last.word().to_ascii_lowercase(), self.is_used.len());
        let unused = self.is_used.iter().filter(|is_used| !**is_used).count();
        let indices = |corner: &str| corner.split('/').filter(|index| !index.is_empty()).count();
        let is_short = last.count() < 3 || last.last().map(indices) < last.next().map(indices);
        let sign = if self.parts.is_empty() {
            let needs_faces = !self.vertices.uvs.is_empty() || !self.libraries.is_empty();
            (needs_faces || (is_unended && count > FEW_UNUSED)).then(|| "it has no faces".to_owned())
        } else if is_unended && keyword == "f" && is_short {
            Some("its last face is incomplete".to_owned())
        } else if is_unended && keyword == "f" && self.ends_at_an_opening() {
            Some("its last line has no end, and its last face borders a hole".to_owned())
        } else {
            let is_unfinished = keyword.starts_with('v') || (is_unended && count > FEW_UNUSED);
            let lacks_last = self.is_used.last() == Some(&false);
            ((is_unfinished && (lacks_last || unused > FEW_UNUSED)) || unused > FEW_UNUSED.max(count / 10))
                .then(|| format!("no face has {unused} of its {count} vertices, which are left out"))
        };
        sign.map(|sign| format!("{sign}: the file may be cut off"))
    }
}
