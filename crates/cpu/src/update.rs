//! Follows the tables through an update.

use std::sync::Arc;

use tsuya_bvh::Tracer;
use tsuya_compile::Tables;
use tsuya_compile::material::AlbedoTable;
use tsuya_compile::primitive::Changes;
use tsuya_kernel::bsdf::AlbedoTables;
use tsuya_kernel::shape::Spheres;
use tsuya_scene::Settings;

use crate::world::World;
use crate::{Cpu, SimdLevel, albedos, plan, tracer};

/// A [`Cpu`] that has let go of its tables, so that they can be updated in place.
pub struct Detached {
    tracer: Tracer,
    sphere_rule: Option<Spheres>,
    albedo_tables: Vec<AlbedoTable>,
    cells: Vec<[f32; 4]>,
    settings: Settings,
    level: SimdLevel,
}

impl Cpu {
    pub fn detach(self) -> Detached {
        let Self { world: World { tables, albedos, tracer, .. }, settings, level, .. } = self;
        let (sphere_rule, albedo_tables) = (plan(&tables, &settings).1, tables.materials.albedo_tables.list.clone());
        Detached { tracer, sphere_rule, albedo_tables, cells: albedos.0, settings, level }
    }
}

impl Detached {
    /// `tables` are those that it let go of, after one update with these `changes`.
    pub fn attach(self, tables: Arc<Tables>, changes: &Changes) -> Cpu {
        let Self { tracer: mut own, sphere_rule, albedo_tables, cells, settings, level } = self;
        let (visibility, rule) = plan(&tables, &settings);
        if rule != sphere_rule {
            own = tracer(&tables, rule);
        } else if rule.is_some() {
            own.update(&tables.primitives, changes);
        }
        let albedos = AlbedoTables(cells_for(&tables.materials.albedo_tables.list, (&albedo_tables, &cells), level));
        Cpu {
            world: World { tables, albedos, tracer: own, tracer_for_lenses: Default::default() },
            settings,
            level,
            visibility,
            memory: Default::default(),
        }
    }
}

/// Measures only the tables that are not among the old ones.
fn cells_for(
    albedo_tables: &[AlbedoTable],
    (old_tables, old_cells): (&[AlbedoTable], &[[f32; 4]]),
    level: SimdLevel,
) -> Vec<[f32; 4]> {
    let new_tables: Vec<AlbedoTable> =
        albedo_tables.iter().filter(|albedo_table| !old_tables.contains(albedo_table)).copied().collect();
    let new_cells = albedos(&new_tables, level);
    let known: Vec<_> = by_table(old_tables, old_cells).chain(by_table(&new_tables, &new_cells)).collect();
    let cells =
        |albedo_table: &AlbedoTable| known.iter().find(|(own, _)| own == albedo_table).expect("it is old or new").1;
    albedo_tables.iter().flat_map(cells).copied().collect()
}

fn by_table<'a>(
    albedo_tables: &'a [AlbedoTable],
    mut cells: &'a [[f32; 4]],
) -> impl Iterator<Item = (AlbedoTable, &'a [[f32; 4]])> {
    let layer =
        cells.len() / albedo_tables.iter().map(|albedo_table| albedo_table.layers() as usize).sum::<usize>().max(1);
    albedo_tables.iter().map_while(move |&albedo_table| {
        Some((albedo_table, cells.split_off(..layer * albedo_table.layers() as usize)?))
    })
}
