//! The diagram as an SVG file that holds its picture.

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec2;
use quick_xml::escape::escape;

use super::Explanation;
use super::diagram::Stroke;
use crate::{Error, ErrorKind, Format, Image};

/// The drawing's own units, whatever the picture's size.
const WIDTH: f32 = 1200.0;
const LINE_HEIGHT: f32 = 32.0;
const INK: &str = "#14161a";

fn css([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn stroke(Stroke { from, to, color, dashed, label }: &Stroke, scale: f32) -> String {
    let (from, to, dashes) = (*from * scale, *to * scale, if *dashed { " stroke-dasharray=\"9 8\"" } else { "" });
    let along = (to - from).normalize_or(Vec2::NEG_Y);
    let [left, right] =
        [1.0, -1.0].map(|side| to + (along.perp() * 0.5 * side - along) * 13.0_f32.min(0.5 * from.distance(to)));
    let (shaft, head) = (
        format!("M{} {}L{} {}", from.x, from.y, to.x, to.y),
        format!("M{} {}L{} {}L{} {}", left.x, left.y, to.x, to.y, right.x, right.y),
    );
    let [under, over] = [(INK.to_owned(), 6.0), (css(*color), 3.0)].map(|(paint, width)| {
        format!("<g stroke=\"{paint}\" stroke-width=\"{width}\"><path d=\"{shaft}\"{dashes}/><path d=\"{head}\"/></g>")
    });
    let (at, anchor) = (
        to + along * 16.0 + Vec2::Y * 8.0,
        if along.x.abs() < 0.5 {
            "middle"
        } else if along.x > 0.0 {
            "start"
        } else {
            "end"
        },
    );
    let text = |paint: &str| {
        format!(
            "<text x=\"{}\" y=\"{}\" text-anchor=\"{anchor}\" font-weight=\"bold\" {paint}>{}</text>",
            at.x,
            at.y,
            escape(label)
        )
    };
    format!(
        "{under}{over}{}{}\n",
        text(&format!("stroke=\"{INK}\" stroke-width=\"5\"")),
        text(&format!("fill=\"{}\"", css(*color)))
    )
}

impl Explanation {
    /// An SVG file of the rays over `image`, which is the picture that the pixel is in.
    pub fn to_svg(&self, image: &Image) -> Result<String, Error> {
        let (width, height) = (self.settings.width, self.settings.height);
        if image.size() != [width, height] {
            return Err(Error::new(ErrorKind::Invalid, format!("the pixel is from a picture of {width}x{height}")));
        }
        let (scale, lines) = (WIDTH / image.size()[0] as f32, self.caption());
        let (top, ring) = (scale * image.size()[1] as f32, self.center() * scale);
        let (height, png) =
            (top + LINE_HEIGHT * (lines.len() as f32 + 0.8), BASE64_STANDARD.encode(image.encode(Format::Png)?));
        let strokes: String = self.strokes().iter().map(|each| stroke(each, scale)).collect();
        let caption = |(row, (line, color)): (usize, &(String, Option<[u8; 3]>))| {
            let (y, color) = (top + LINE_HEIGHT * (row as f32 + 1.1), css(color.unwrap_or([0xf1, 0xf2, 0xf4])));
            // XML forbids these two even as references.
            let line = line.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
            format!(
                "<text x=\"20\" y=\"{y}\" fill=\"{color}\" font-size=\"20\" font-family=\"monospace\" xml:space=\"preserve\">{}</text>\n",
                escape(line)
            )
        };
        let (captions, (x, y)): (String, _) = (lines.iter().enumerate().map(caption).collect(), ring.into());
        Ok(format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">
<rect width="{WIDTH}" height="{height}" fill="{INK}"/>
<image width="{WIDTH}" height="{top}" xlink:href="data:image/png;base64,{png}"/>
<g fill="none" stroke-linecap="round" stroke-linejoin="round" font-family="sans-serif" font-size="24">
{strokes}<circle cx="{x}" cy="{y}" r="7" stroke="{INK}" stroke-width="6"/><circle cx="{x}" cy="{y}" r="7" stroke="white" stroke-width="3"/>
</g>
{captions}</svg>
"#
        ))
    }
}
