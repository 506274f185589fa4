//! What learners type: the words and the C++ of *Ray Tracing in One Weekend* and its sequel, the symbols of Phong's
//! model, and other programs' names. Words are listed in lower case, without `_` and `-`.

use crate::message::suggest;

/// Our word, the others for it, and a remark. The first whose own word is known in the place at hand counts.
const SYNONYMS: &[(&str, &str, &str)] = &[
    // Tables.
    ("camera", "cam", ""),
    ("objects", "world hittables hittablelist shapes sphere spheres", "Write `[[objects]]` above each one."),
    ("background", "sky backgroundcolor", ""),
    // The image and the method.
    ("width", "imagewidth nx", ""),
    ("samples", "samplesperpixel spp ns samplecount numsamples", ""),
    ("max_depth", "depth bounces maxbounces recursiondepth", ""),
    ("transfer", "gamma", "The square root is `\"gamma2\"`."),
    ("phong", "raycast raycasting raycaster blinnphong blinn", ""),
    ("path", "pathtrace pathtracing pathtracer raytrace raytracing raytracer", ""),
    ("depth-buffer", "zbuffer depthbuffer", ""),
    // The camera and placing.
    ("from", "lookfrom position eye origin center cameracenter", ""),
    ("at", "lookat target", ""),
    ("up", "vup", ""),
    ("fov", "vfov fovy fieldofview", "It is vertical, and in degrees."),
    (
        "aperture",
        "defocusangle",
        "It is the lens's diameter: 2 × the distance to the sharp plane × tan(the angle / 2).",
    ),
    ("aperture", "lensradius defocusradius", "It is the lens's diameter, so twice the radius."),
    ("focus", "focusdist focusdistance disttofocus", ""),
    (
        "fov",
        "focallength viewportheight viewportwidth",
        "It is 2 × atan(the viewport's height / 2 / the focal length).",
    ),
    ("center", "position origin cen c center0 center1 staticcenter", ""),
    ("radius", "r", ""),
    ("corner", "q", ""),
    ("min", "a p0 boxmin", ""),
    ("max", "b p1 boxmax", ""),
    ("position", "center origin pos", ""),
    ("translate", "position offset", ""),
    ("rotate", "rotatey angle", "It takes degrees about x, y and z, like [0, 15, 0]."),
    ("material", "mat matptr", ""),
    ("quad", "xyrect xzrect yzrect rect rectangle", ""),
    // Materials.
    ("diffuse", "lambertian lambert matte", "Its albedo is `color`."),
    ("glass", "dielectric", "Its index of refraction is `ior`."),
    ("emissive", "diffuselight light emitter", "What it emits is `radiance`."),
    ("metal", "mirror reflective", ""),
    ("lambert", "lambertian onunitsphere unitvector", ""),
    ("ball", "inunitsphere unitsphere unitball", ""),
    ("radiance", "color albedo emit emission emitted intensity", ""),
    ("intensity", "color i ia ii il brightness", ""),
    ("color", "albedo attenuation kd diffuse diffusecolor", ""),
    ("color", "texture tex", "It may name an image, or be like `{ checker = [0.2, 0.8] }`."),
    ("fuzz", "fuzziness f roughness", ""),
    ("ior", "refractionindex refractiveindex indexofrefraction refidx ir ri index eta n", ""),
    ("specular", "ks", ""),
    ("shininess", "n ns exponent specularexponent phongexponent specularpower power", ""),
    ("checker", "even odd", "It takes both colours, like [0.2, 0.8]."),
    ("noise", "perlin fbm noisetexture", "It takes both colours, like [0, 1]."),
    ("turbulence", "turb", "It takes both colours, like [0, 1]."),
    ("abbe", "dispersion abbenumber vd", "It is Abbe's number: about 60 for crown glass, and 30 for flint."),
    // Media.
    ("media", "mediums medium volumes", "Write `[media.NAME]` above each one."),
    ("medium", "media volume interior", ""),
    ("boundary", "constantmedium isotropic volume null interface fog smoke", "What fills it is its `medium`."),
    ("absorption", "sigmaa", ""),
    ("scattering", "sigmas", ""),
    ("anisotropy", "g phase", ""),
    ("mean_free_path", "mfp radius", ""),
    // Lights.
    ("directional", "distant parallel sun", ""),
    ("direction", "l dir", "It is the way that the light travels, which is the opposite of L."),
];

/// Words that belong in another table, or that we have nothing for.
const ADVICE: &[(&str, &str)] = &[
    ("imagewidth imageheight width height nx ny", "the picture's size is `width` and `height` in `[image]`"),
    ("aspectratio aspect", "give both `width` and `height` in `[image]`"),
    ("samplesperpixel samples spp", "that is `samples` in `[render]`"),
    ("maxdepth", "that is `max_depth` in `[render]`"),
    ("gamma", "that is `transfer` in `[image]`, where the square root is \"gamma2\""),
    ("background backgroundcolor", "that is `color` or `gradient` in `[background]`"),
    ("lookfrom lookat vup vfov", "the view is `from`, `at`, `up` and `fov` in `[camera]`"),
    ("defocusangle focusdist", "the lens is `aperture` and `focus` in `[camera]`"),
    (
        "ambient ka ia ambientcolor",
        "ambient light is one of `[[lights]]`, with `type = \"ambient\"`, and a material reflects it by its `color`",
    ),
    (
        "albedo color kd",
        "that is `color` in the object's `material`, like `material = { type = \"diffuse\", color = 0.5 }`",
    ),
    ("ks specular shininess", "`specular` and `shininess` belong to a material with `type = \"phong\"`"),
    ("fuzz reflective", "a mirror is a material with `type = \"metal\"`, which `fuzz` blurs"),
    ("refractionindex ior", "that is `ior` in a material with `type = \"glass\"`"),
    (
        "center2 time0 time1 movingsphere",
        "give a `sphere` one `center`, and the way that it goes, like `motion = { translate = [0, 0.5, 0] }`",
    ),
    ("constantmedium isotropic", "smoke is a material, like `{ type = \"boundary\", medium = { scattering = 0.01 } }`"),
    ("tmin epsilon", "leave it out: a ray never meets the surface that it has just left"),
    ("bvhnode bvh hittablelist", "list each object under `[[objects]]`: the tree is built for you"),
    (
        "checkertexture imagetexture noisetexture",
        "a texture is a material's `color`, like \"earth.jpg\", `{ cubes = [0.2, 0.8] }` or `{ noise = [0, 1] }`",
    ),
];

fn is_among(word: &str, words: &str) -> bool {
    let letters = || word.chars().filter(|letter| !matches!(letter, '_' | '-' | ' ')).flat_map(char::to_lowercase);
    words.split(' ').any(|other| other.chars().eq(letters()))
}

/// The one of the `known` words that `word` stands for, and a remark.
pub fn translate(word: &str, known: &[&str]) -> Option<(&'static str, &'static str)> {
    let entry = SYNONYMS.iter().find(|(own, others, _)| known.contains(own) && is_among(word, others));
    entry.map(|&(own, _, remark)| (own, remark))
}

/// How to mend a word that is none of `known`.
pub fn mend(word: &str, known: &[&str]) -> String {
    let is_misspelt = known.iter().any(|own| is_among(word, &own.replace(['_', '-'], "")));
    let advice = ADVICE.iter().find(|(words, _)| is_among(word, words));
    match (translate(word, known), advice) {
        _ if is_misspelt => suggest(word, known),
        (Some((own, remark)), _) => format!("did you mean `{own}`? {remark}").trim_end().to_owned(),
        (None, Some((_, advice))) => (*advice).to_owned(),
        (None, None) => suggest(word, known),
    }
}

/// How to mend a line that is C++ and not TOML.
pub fn mend_line(line: &str) -> Option<&'static str> {
    let unquoted: String = line.split(['"', '\'']).step_by(2).collect();
    let code = unquoted.split('#').next().unwrap_or_default().trim();
    let has_bare_point = code.as_bytes().windows(2).any(|pair| match pair {
        [before, b'.'] => b" =[,-".contains(before),
        [b'.', after] => b" ],".contains(after),
        _ => false,
    });
    Some(match () {
        () if code.contains("//") => "a comment starts with #",
        () if code.contains("make_shared") => "a material is a table, like `{ type = \"diffuse\", color = 0.5 }`",
        () if code.contains('(') => "a point or a colour goes in square brackets, like [0, 0, -1]",
        () if code.contains(['/', '*']) => "there is no arithmetic: write the result, like 0.667",
        () if code.ends_with(';') => "a line ends without a semicolon",
        () if has_bare_point || code.ends_with('.') => "a number has a digit on each side of its point, like 0.5",
        () => return None,
    })
}
