//! An explanation in words.

use glam::Vec3;
use tsuya_compile::material::Kind;
use tsuya_cpu::record::{End, Event, Gift, Hit, Path, Roots, Source, Step};

use super::Explanation;
use crate::ToneMapping;
use crate::text::{number, place, three};

const MAX_STEPS: usize = 24;
const MAX_SOURCES: usize = 12;

pub(super) fn event_name(event: Event) -> &'static str {
    match event {
        Event::Passes => "passes through",
        Event::InMedium => "scattering in its medium",
        Event::Diffuse => "diffuse bounce",
        Event::Scatters => "rough reflection",
        Event::Transmits => "rough transmission",
        Event::Reflects => "mirror reflection",
        Event::Refracts => "refraction",
        Event::TotallyReflects => "total internal reflection",
    }
}

/// The roots, if they are real, and the case that they fall under: as a word for programs, and as a sentence.
pub(super) fn solution(&Roots { middle, discriminant, .. }: &Roots) -> (Option<[f32; 2]>, [&'static str; 2]) {
    let roots @ [near, far] = [middle - discriminant.sqrt(), middle + discriminant.sqrt()];
    match () {
        () if discriminant < 0.0 => (None, ["miss", "no real roots: the ray misses it"]),
        () if far <= 0.0 => (Some(roots), ["behind", "both roots are negative: it is behind the ray"]),
        () if near <= 0.0 => {
            (Some(roots), ["inside", "the roots differ in sign: the ray starts inside, and doesn't see it"])
        }
        () => (Some(roots), ["hit", "both roots are positive: the ray meets it at the smaller"]),
    }
}

/// The ambient, diffuse and specular light that arrived, and the rest.
pub(super) fn phong_sums(path: &Path) -> [Vec3; 4] {
    let mut sums = [Vec3::ZERO; 4];
    for gift in path.steps.iter().flat_map(|step| &step.gifts) {
        let passed = gift.arrived / gift.offered.max(Vec3::splat(f32::MIN_POSITIVE));
        match &gift.terms {
            Some(terms) => (sums[1], sums[2]) = (sums[1] + terms.diffuse * passed, sums[2] + terms.specular * passed),
            None => sums[if gift.source == Source::Ambient { 0 } else { 3 }] += gift.arrived,
        }
    }
    sums
}

impl Explanation {
    pub(super) fn title(&self) -> String {
        let ([x, y], method) = (self.pixel, if self.is_phong() { "ray cast" } else { "path traced" });
        format!("Pixel ({x}, {y}), {method} with {} sample{}", self.samples, if self.samples == 1 { "" } else { "s" })
    }

    /// In words, as `tsuya explain` prints it.
    pub fn to_text(&self) -> String {
        let mut lines = vec![self.title()];
        for (path, is_brightest) in self.paths() {
            lines.push(String::new());
            if self.is_phong() {
                self.tell_ray(path, &mut lines)
            } else {
                self.tell_path(path, is_brightest, &mut lines)
            }
        }
        let sources: Vec<(&str, Vec3)> = self.sources().into_iter().map(|(name, light)| (name, light.into())).collect();
        let total = sources.iter().map(|(_, light)| light).sum::<Vec3>();
        if self.samples > 1 || !self.is_phong() {
            lines.push(format!(
                "\nLight by source, as the mean of all samples{}",
                if sources.is_empty() { ": none" } else { "" }
            ));
            let share = |light: Vec3| 100.0 * light.element_sum() / total.element_sum();
            lines.extend(
                sources
                    .iter()
                    .take(MAX_SOURCES)
                    .map(|&(name, light)| format!("  {:5.1}%  {name}: {}", share(light), three(light))),
            );
            lines.extend(
                (sources.len() > MAX_SOURCES).then(|| format!("          and {} more", sources.len() - MAX_SOURCES)),
            );
        }
        lines.push(String::new());
        lines.extend(self.outcome(total));
        lines.join("\n") + "\n"
    }

    /// From the `mean` of the samples to the file.
    fn outcome(&self, mean: Vec3) -> [String; 2] {
        let (settings, color) = (&self.settings, Vec3::from_slice(&self.color));
        let is_shadowed =
            !settings.denoises() && !(mean * settings.exposure.exp2()).abs_diff_eq(color, 1e-3 * color.max_element());
        let stages = [
            (is_shadowed, "the floor's shadow"),
            (settings.denoises(), "denoising"),
            (settings.exposure != 0.0, "exposure"),
        ];
        let stages: Vec<&str> = stages.into_iter().filter_map(|(applies, name)| applies.then_some(name)).collect();
        let after = if stages.is_empty() { String::new() } else { format!(", after {}", stages.join(" and ")) };
        let toned = if settings.tone_mapping == ToneMapping::None {
            String::new()
        } else {
            format!("{} tone mapping and ", settings.tone_mapping)
        };
        let [red, green, blue, alpha] = self.bytes;
        [
            format!("Linear colour{after}: {}, alpha {}", three(color), number(self.color[3])),
            format!(
                "Bytes written, by {toned}the {} curve: ({red}, {green}, {blue}), alpha {alpha}",
                settings.transfer
            ),
        ]
    }

    fn tell_ray(&self, path: &Path, lines: &mut Vec<String>) {
        lines.push(format!(
            "The ray through its centre starts at {} and runs along {}.",
            place(self.anchor, path.origin),
            three(path.direction)
        ));
        for sphere in &self.record.spheres {
            let ((roots, [_, case]), b) = (solution(sphere), -2.0 * sphere.middle);
            let term = |value: f32| format!("{} {}", if value < 0.0 { '-' } else { '+' }, number(value.abs()));
            let (name, c) = (self.labels.object(sphere.object), sphere.middle * sphere.middle - sphere.discriminant);
            lines.push(format!(
                "  {name}: t² {} t {} = 0, b² - 4ac = {}",
                term(b),
                term(c),
                number(4.0 * sphere.discriminant)
            ));
            lines.push(format!(
                "    {}{case}",
                roots.map_or(String::new(), |[near, far]| format!("t = {} or {}; ", number(near), number(far)))
            ));
        }
        for Step { hit, direction, gifts, .. } in path.steps.iter().take(MAX_STEPS) {
            match hit {
                Some(Hit { object, point, normal, look, .. }) => {
                    lines.push(format!(
                        "\nIt hits {} at t = {}, the point {}.",
                        self.labels.object(*object),
                        number(point.distance(path.origin)),
                        place(self.anchor, *point)
                    ));
                    lines.push(format!("  N = {}   V = {}", three(*normal), three(-*direction)));
                    lines.extend(look.map(|(diffuse, specular, power)| {
                        format!("  Kd = {}   Ks = {}   n = {}", three(diffuse), three(specular), number(power))
                    }));
                }
                None => lines.push("\nIt hits nothing more.".to_owned()),
            }
            gifts.iter().for_each(|gift| self.tell_light(gift, lines));
        }
        lines.extend(path.steps.is_empty().then(|| "\nIt lies on an outline, which is black.".to_owned()));
        lines.push(String::new());
        lines.extend(self.sum_lines(path));
    }

    fn sum_lines(&self, path: &Path) -> Vec<String> {
        let terms = ["  ambient ", "+ diffuse ", "+ specular", "+ emitted or background"]
            .into_iter()
            .zip(phong_sums(path))
            .enumerate();
        let terms = terms
            .filter(|(place, (_, sum))| *place < 3 || *sum != Vec3::ZERO)
            .map(|(_, (name, sum))| format!("{name} {}", three(sum)));
        terms.chain([format!("= sample   {}", three(path.color))]).collect()
    }

    fn tell_light(&self, gift: &Gift, lines: &mut Vec<String>) {
        let (name, blocker) =
            (self.labels.source(gift.source), gift.blocker.map(|blocker| self.labels.blocker(blocker)));
        let (Some(terms), Some((toward, _))) = (&gift.terms, gift.aim) else {
            let formula = if gift.source == Source::Ambient { "Kd Ia = " } else { "" };
            return lines.push(blocker.map_or(format!("  {name}: {formula}{}", three(gift.arrived)), |blocker| {
                format!("  {name}: occluded by {blocker}")
            }));
        };
        lines.push(format!(
            "  {name}: I = {}   L = {}   N·L = {}",
            three(terms.intensity),
            three(toward),
            number(terms.cosine)
        ));
        if terms.cosine <= 0.0 {
            lines.push("    N·L ≤ 0: the surface faces away from it, so it adds nothing".to_owned());
        } else if let Some(blocker) = blocker {
            lines.push(format!("    blocked by {blocker}, so it adds nothing"));
        } else {
            lines.push(format!("    R = {}   R·V = {}", three(terms.mirrored), number(terms.alignment)));
            lines.push(format!(
                "    diffuse I Kd N·L = {}   specular I Ks max(R·V, 0)ⁿ = {}",
                three(terms.diffuse),
                three(terms.specular)
            ));
            lines.extend(
                (gift.arrived != gift.offered)
                    .then(|| format!("    of which {} gets through what is in the way", three(gift.arrived))),
            );
        }
    }

    pub(super) fn happening(&self, step: &Step) -> String {
        let Some(hit) = &step.hit else { return "leaves the scene".to_owned() };
        let what = match step.event {
            Some((event, ..)) => event_name(event),
            None if hit.kind == Kind::None => "it reflects nothing",
            None => "the depth limit ends the path",
        };
        let is_declared = hit.kind == Kind::Medium && hit.object == 0;
        format!("{}: {what}", if is_declared { "the space between objects" } else { self.labels.object(hit.object) })
    }

    fn tell_path(&self, path: &Path, is_brightest: bool, lines: &mut Vec<String>) {
        lines.push(format!(
            "Sample {}{}: {}",
            path.sample + 1,
            if is_brightest { ", the brightest" } else { "" },
            three(path.color)
        ));
        for (segment, step) in (1..).zip(&path.steps).take(MAX_STEPS) {
            let place = step.hit.as_ref().map_or(format!(" along {}", three(step.direction)), |hit| {
                format!(" at {}", place(self.anchor, hit.point))
            });
            let weight = step.event.map_or(String::new(), |(.., weight)| format!(", weight {}", three(weight)));
            lines.push(format!("  {segment}. {}{place}{weight}", self.happening(step)));
            for gift in &step.gifts {
                let (name, verb) = (
                    self.labels.source(gift.source),
                    match gift {
                        Gift { is_caustic: true, .. } => "gathers a photon of",
                        Gift { aim: Some(_), .. } => "aims at",
                        _ => "gets the light of",
                    },
                );
                let outcome = gift.blocker.map_or(format!("+{}", three(gift.arrived)), |blocker| {
                    format!("blocked by {}", self.labels.blocker(blocker))
                });
                lines.push(format!("       {verb} {name}: {outcome}"));
            }
            lines.extend(step.end.map(|end| {
                format!(
                    "       {}",
                    if end == End::Roulette { "Russian roulette ends the path" } else { "the path is absorbed" }
                )
            }));
        }
        if path.steps.len() > MAX_STEPS {
            lines.push(format!("  and {} more", path.steps.len() - MAX_STEPS));
        } else if path.steps.last().is_none_or(|step| step.event.is_some() && step.end.is_none()) {
            lines.push("  the depth limit ends the path".to_owned());
        }
        if path.branches > 0 {
            let others = if path.branches == 1 {
                "another branch".to_owned()
            } else {
                format!("{} more branches", path.branches)
            };
            lines.push(format!("  on its way it split off {others}: +{}", three(path.of_branches)));
        }
    }

    /// A few lines for a caption, each with the sRGB colour of the [strokes](Self::strokes) that it is about, if any.
    pub fn caption(&self) -> Vec<(String, Option<[u8; 3]>)> {
        let mut lines = vec![(self.title(), None)];
        for (place, (path, is_brightest)) in self.paths().into_iter().enumerate() {
            if self.is_phong() {
                let first = path.steps.first().and_then(|step| step.hit.as_ref());
                lines.push((
                    first.map_or("Hits nothing".to_owned(), |hit| format!("Hits {}", self.labels.object(hit.object))),
                    None,
                ));
                lines.extend(self.sum_lines(path).into_iter().map(|line| (line, None)));
            } else {
                let events: Vec<&str> = path
                    .steps
                    .iter()
                    .map(|step| {
                        step.event.map_or(if step.hit.is_some() { "ends" } else { "sky" }, |event| event_name(event.0))
                    })
                    .take(5)
                    .collect();
                let (name, more) = (
                    if is_brightest { "Brightest".to_owned() } else { format!("Sample {}", path.sample + 1) },
                    if path.steps.len() > 5 { " > ..." } else { "" },
                );
                lines.push((
                    format!("{name}: {}{more}", events.join(" > ")),
                    Some(super::diagram::path_color(place, is_brightest)),
                ));
            }
        }
        let [red, green, blue, _] = self.bytes;
        lines.push((
            format!("Pixel {}, written as ({red}, {green}, {blue})", three(Vec3::from_slice(&self.color))),
            None,
        ));
        lines
    }
}
