//! COCO's file of instances.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::groups::Categories;
use super::mask::Mask;
use super::plane;
use crate::{Error, Image, Pass, Scene};

/// Gathers the annotations of many pictures into a COCO file, with a mask for each object that is seen.
///
/// Where no thing has a [category](Scene::set_category), all but planes are annotated, and each name is a category.
#[derive(Clone, Debug, Default)]
pub struct Coco {
    /// Each as its line of JSON.
    images: Vec<String>,
    annotations: Vec<String>,
    categories: Categories,
    names: BTreeMap<u32, String>,
}

/// The lengths of the runs of pixels down the columns, from one outside the mask.
fn runs(mask: &Mask) -> Vec<i64> {
    let [width, height] = mask.size.map(i64::from);
    let mut places: Vec<i64> = mask.points().map(|point| i64::from(point.x) * height + i64::from(point.y)).collect();
    places.sort_unstable();
    let (mut runs, mut done) = (Vec::new(), 0);
    for run in places.chunk_by(|one, next| one + 1 == *next) {
        runs.extend([run[0] - done, run.len() as i64]);
        done = run[0] + run.len() as i64;
    }
    runs.extend(Some(width * height - done).filter(|&rest| rest > 0));
    runs
}

/// As pycocotools has them: from the fourth on, less the one two before, and in signed groups of five bits, each of which
/// says in its sixth whether another follows.
fn compressed(runs: &[i64]) -> String {
    let mut text = String::new();
    for (index, &run) in runs.iter().enumerate() {
        let mut rest = if index < 3 { run } else { run - runs[index - 2] };
        while !(-16..16).contains(&rest) {
            text.push(char::from(b'0' + 32 + (rest & 31) as u8));
            rest >>= 5;
        }
        text.push(char::from(b'0' + (rest & 31) as u8));
    }
    text
}

impl Coco {
    /// Adds a picture of `scene`, which needs [`Pass::Object`]. Readers look for it under `file_name`.
    pub fn push(&mut self, scene: &Scene, image: &Image, file_name: &str) -> Result<(), Error> {
        let (size @ [width, height], image_id) = (image.size(), self.images.len() + 1);
        let masks = Mask::by_number(plane(image, Pass::Object)?, size);
        for (category, thing) in self.categories.annotated(scene) {
            self.names.entry(category).or_insert_with(|| thing.name.to_owned());
            let Some(mask) = masks.get(&thing.number) else { continue };
            let annotation = json!({
                "id": self.annotations.len() + 1,
                "image_id": image_id,
                "category_id": category,
                "object": thing.number,
                "iscrowd": 0,
                "area": mask.pixels.len(),
                "bbox": mask.bounding_box(),
                "segmentation": { "size": [height, width], "counts": compressed(&runs(mask)) },
            });
            self.annotations.push(annotation.to_string());
        }
        self.images
            .push(json!({ "id": image_id, "file_name": file_name, "width": width, "height": height }).to_string());
        Ok(())
    }

    /// The text of the file.
    pub fn to_json(&self) -> String {
        let category = |(id, name)| json!({ "id": id, "name": name, "supercategory": "object" });
        let categories: Vec<String> = self.names.iter().map(category).map(|own: Value| own.to_string()).collect();
        let lists = [("categories", &categories), ("images", &self.images), ("annotations", &self.annotations)]
            .map(|(key, lines)| format!("\"{key}\": [\n{}\n]", lines.join(",\n")));
        format!("{{\n\"info\": {{}},\n\"licenses\": [],\n{}\n}}\n", lists.join(",\n"))
    }
}
