//! An explanation for programs, as `docs/explaining.md` describes it.

use serde_json::{Value, json};
use tsuya_cpu::record::{End, Event, Gift, Path, Roots, Step};

use super::Explanation;
use super::text::{phong_sums, solution};

fn event_word(event: Event) -> &'static str {
    match event {
        Event::Passes => "pass",
        Event::InMedium => "medium",
        Event::Diffuse => "diffuse",
        Event::Scatters => "rough-reflection",
        Event::Transmits => "rough-transmission",
        Event::Reflects => "reflection",
        Event::Refracts => "refraction",
        Event::TotallyReflects => "total-reflection",
    }
}

impl Explanation {
    /// One JSON object with every step of the paths, as `tsuya explain --json` prints it.
    pub fn to_json(&self) -> String {
        let sources: Vec<Value> =
            self.sources().into_iter().map(|(name, light)| json!({ "source": name, "light": light })).collect();
        let sphere = |sphere: &Roots| {
            let (roots, [case, _]) = solution(sphere);
            let (b, c) = (-2.0 * sphere.middle, sphere.middle * sphere.middle - sphere.discriminant);
            json!({ "object": sphere.object, "center": self.place(sphere.center), "radius": sphere.radius, "b": b, "c": c, "roots": roots, "case": case })
        };
        json!({
            "pixel": self.pixel,
            "method": self.settings.method.to_string(),
            "samples": self.samples,
            "color": self.color[..3],
            "alpha": self.color[3],
            "bytes": self.bytes,
            "sources": sources,
            "spheres": self.record.spheres.iter().map(sphere).collect::<Vec<_>>(),
            "paths": self.paths().into_iter().map(|(path, is_brightest)| self.path(path, is_brightest)).collect::<Vec<_>>(),
        })
        .to_string()
    }

    fn place(&self, point: glam::Vec3) -> [f64; 3] {
        (self.anchor + point.as_dvec3()).into()
    }

    fn path(&self, path: &Path, is_brightest: bool) -> Value {
        let steps: Vec<Value> = path.steps.iter().map(|step| self.step(step)).collect();
        let mut value = json!({ "sample": path.sample + 1, "brightest": is_brightest, "origin": self.place(path.origin), "color": path.color.to_array(), "steps": steps });
        (value["branches"], value["light_of_branches"]) = (json!(path.branches), json!(path.of_branches.to_array()));
        for (key, sum) in
            ["ambient", "diffuse", "specular"].into_iter().zip(phong_sums(path)).filter(|_| self.is_phong())
        {
            value[key] = json!(sum.to_array());
        }
        value
    }

    fn step(&self, step: &Step) -> Value {
        let hit = step.hit.as_ref();
        json!({
            "direction": step.direction.to_array(),
            "object": hit.map(|hit| hit.object),
            "point": hit.map(|hit| self.place(hit.point)),
            "normal": hit.map(|hit| hit.normal.to_array()),
            "event": step.event.map(|(event, ..)| event_word(event)),
            "weight": step.event.map(|(.., weight)| weight.to_array()),
            "end": step.end.map(|end| if end == End::Roulette { "roulette" } else { "absorbed" }),
            "lights": step.gifts.iter().map(|gift| self.gift(gift)).collect::<Vec<_>>(),
        })
    }

    fn gift(&self, gift: &Gift) -> Value {
        let mut value = json!({
            "source": self.labels.source(gift.source),
            "light": gift.arrived.to_array(),
            "direction": gift.aim.map(|(direction, _)| direction.to_array()),
            "photon": gift.is_caustic,
            "blocked_by": gift.blocker.map(|(object, _)| object),
        });
        if let Some(terms) = &gift.terms {
            (value["n_dot_l"], value["r_dot_v"], value["r"]) =
                (json!(terms.cosine), json!(terms.alignment), json!(terms.mirrored.to_array()));
            (value["diffuse"], value["specular"]) = (json!(terms.diffuse.to_array()), json!(terms.specular.to_array()));
        }
        value
    }
}
