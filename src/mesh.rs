//! Triangles that share vertices.

/// The parts of a [`Shape::mesh`](crate::Shape::mesh). Each list but the faces' colours has an entry for every vertex.
#[derive(Clone, Debug)]
#[must_use]
pub struct Mesh {
    inner: tsuya_scene::Mesh,
    smooth: Option<bool>,
}

fn convert<T, U: From<T>>(items: impl IntoIterator<Item = T>) -> Vec<U> {
    items.into_iter().map(U::from).collect()
}

impl Mesh {
    /// Seen from its front, a triangle's corners run anticlockwise.
    pub fn new(positions: impl IntoIterator<Item = [f32; 3]>, triangles: impl IntoIterator<Item = [u32; 3]>) -> Self {
        let inner =
            tsuya_scene::Mesh { positions: convert(positions), triangles: convert(triangles), ..Default::default() };
        Self { inner, smooth: None }
    }

    /// Makes it flat, or smooth throughout. By default it is smooth except where faces meet at more than 35°. Its own
    /// normals are used unless it is made flat.
    pub fn with_smooth(mut self, smooth: bool) -> Self {
        self.smooth = Some(smooth);
        self
    }

    /// Sets the normals to shade with.
    pub fn with_normals(mut self, normals: impl IntoIterator<Item = [f32; 3]>) -> Self {
        self.inner.normals = convert(normals);
        self
    }

    /// Sets the texture coordinates, with v running up the image.
    pub fn with_uvs(mut self, uvs: impl IntoIterator<Item = [f32; 2]>) -> Self {
        self.inner.uvs[0] = convert(uvs);
        self
    }

    /// Sets a second set of texture coordinates.
    pub fn with_second_uvs(mut self, uvs: impl IntoIterator<Item = [f32; 2]>) -> Self {
        self.inner.uvs[1] = convert(uvs);
        self
    }

    /// Sets the directions along u, each with the sign that makes normal × tangent run along v. Without them, they
    /// follow from the texture coordinates.
    pub fn with_tangents(mut self, tangents: impl IntoIterator<Item = [f32; 4]>) -> Self {
        self.inner.tangents = convert(tangents);
        self
    }

    /// Sets colours with alpha. They take the place of the material's colour, or multiply its texture.
    pub fn with_colors(mut self, colors: impl IntoIterator<Item = [f32; 4]>) -> Self {
        self.inner.colors = convert(colors);
        self
    }

    /// The same, with one for each triangle.
    pub fn with_face_colors(mut self, colors: impl IntoIterator<Item = [f32; 4]>) -> Self {
        self.inner.face_colors = convert(colors);
        self
    }

    /// One that is not valid stays as it is, for the renderer to report.
    pub(crate) fn finish(mut self) -> tsuya_scene::Mesh {
        if self.inner.validate().is_ok() {
            self.inner.shade(self.smooth);
        }
        self.inner
    }
}
