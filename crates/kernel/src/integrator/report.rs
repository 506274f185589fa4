//! What the steps tell a device that guides paths or traces photons.

use tsuya_lanes::*;

pub enum Report<L: Lanes> {
    /// A pilot is at a point that takes light, where it keeps this share of the light that arrives. `class` is that of
    /// the guiding field, and `None` in a medium. Its pixel is expected at `level`, if anything has been learned yet.
    Vertex { point: Vector<L>, class: Option<Uint<L>>, weight: Float<L>, level: Float<L> },
    /// It sends a shadow ray for this much light.
    Offers(Float<L>),
    /// It has drawn a direction with this pdf, which the BSDF's alone would be 0 for if the lobe is delta.
    Leaves { direction: Vector<L>, pdf: Float<L>, bsdf_pdf: Float<L>, survival: Float<L> },
    /// It is mirrored or refracted at this point.
    Mirrors(Vector<L>),
    /// A path splits into 2 to this power, for a pixel at this level. The device makes the other
    /// [branches](super::path::PathState::branch).
    Splits { doublings: Uint<L>, level: Float<L> },
    /// A photon goes on from a rough mirror or glass, in a direction with this pdf.
    Blurs { point: Vector<L>, pdf: Float<L> },
    /// A photon has come from `direction`. In a medium it has no normal.
    Lands {
        point: Vector<L>,
        direction: Vector<L>,
        normal: Vector<L>,
        throughput: Vector<L>,
        segments: Uint<L>,
        time: Float<L>,
    },
}
