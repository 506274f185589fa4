// Writes this folder's .vdb files with OpenVDB itself, and prints what OpenVDB reads back from them. README.md says how
// to run it.

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>

#include <cstdio>
#include <fstream>
#include <random>

using namespace openvdb;

// A lopsided puff with holes, a solid leaf, a leaf with no active voxel, a tile and inactive values of every kind that
// the format tells apart.
template <class GridT> typename GridT::Ptr puff(const char *name, Coord corner, float background = 0) {
    using Value = typename GridT::ValueType;
    auto grid = GridT::create(Value(background));
    grid->setName(name);
    auto &tree = grid->tree();
    for (Coord at : CoordBBox({1, 2, 3}, {18, 12, 9})) {
        int mix = at.x() * 7 + at.y() * 3 + at.z() * at.z();
        if (mix % 5) tree.setValue(corner + at, Value(1 + mix % 16 * 0.3f));
    }
    for (Coord at : CoordBBox({0, 16, 0}, {7, 23, 7})) tree.setValue(corner + at, Value(at.x() + 0.125f * at.z()));
    tree.addTile(1, corner + Coord(24, 8, 8), Value(2.5f), true);
    tree.addTile(1, corner + Coord(24, 16, 0), Value(1.5f), false);
    tree.touchLeaf(corner + Coord(16, 16, 8));
    for (int leaf = 0; leaf < 4; leaf++) {
        Coord origin = corner + Coord(8 * leaf, 24, 0);
        for (Coord at : CoordBBox({0, 0, 0}, {7, 7, 7})) {
            float inactive[] = {3, at.x() % 2 ? 3 : background, 3.f + at.x() % 2, 3.f + at.x() % 3};
            tree.setValueOff(origin + at, Value(inactive[leaf]));
        }
        tree.setValue(origin + Coord(2, 5, 4), Value(6.f));
    }
    return grid;
}

FloatGrid::Ptr voxels(const char *name, std::initializer_list<float> values) {
    auto grid = FloatGrid::create();
    grid->setName(name);
    int x = 0;
    for (float value : values) grid->tree().setValue({x++, 0, 0}, value);
    return grid;
}

template <class Map, class... Arguments> GridBase::Ptr placed(GridBase::Ptr grid, Arguments... arguments) {
    grid->setTransform(std::make_shared<math::Transform>(std::make_shared<Map>(arguments...)));
    return grid;
}

GridBase::Ptr halved(GridBase::Ptr grid) {
    grid->setSaveFloatAsHalf(true);
    return grid;
}

GridBase::Ptr velocity() {
    auto grid = Vec3SGrid::create();
    grid->setName("velocity");
    grid->tree().setValue({1, 2, 3}, Vec3s(1, 2, 3));
    grid->tree().setValueOff({1, 2, 4}, Vec3s(4, 5, 6));
    return grid;
}

// One line for the box of active voxels and a margin: its size, its sum, and then x, y, z and the trilinear value of
// some points in the world.
template <class GridT> void describe(const char *file, const std::string &name, GridBase::Ptr base) {
    auto grid = gridPtrCast<GridT>(base);
    if (!grid) return;
    auto value = [&](Coord at) {
        double stored = double(grid->tree().getValue(at));
        bool isDistance = grid->getGridClass() == GRID_LEVEL_SET;
        return isDistance ? math::Clamp01(-stored / double(grid->background())) : stored;
    };
    CoordBBox box = grid->evalActiveVoxelBoundingBox().expandBy(1);
    double sum = 0;
    for (Coord at : box) sum += value(at);
    printf("%s %s %d %d %d %.9g", file, name.c_str(), box.dim().x(), box.dim().y(), box.dim().z(), sum);
    std::minstd_rand random;
    for (int found = 0; found < 8;) {
        Vec3d index;
        for (int axis : {0, 1, 2}) index[axis] = box.min()[axis] + random() % (8 * (box.dim()[axis] - 1)) / 8.0;
        double blend = 0;
        for (Coord at : CoordBBox::createCube(Coord::floor(index), 2))
            blend += value(at) * (Vec3d(1) - math::Abs(index - at.asVec3d())).product();
        if (blend == double(grid->background()) || blend == 0) continue;
        Vec3d world = grid->indexToWorld(index);
        printf(" %.9g %.9g %.9g %.7g", world.x(), world.y(), world.z(), blend);
        found++;
    }
    puts("");
}

void write(const char *file, uint32_t compression, const GridPtrVec &grids, bool hasOffsets = true) {
    MetaMap notes;
    notes.insertMeta("creator", StringMetadata("make_vdb.cpp"));
    if (hasOffsets) {
        io::File out(file);
        out.setCompression(compression);
        out.write(grids, notes);
    } else {
        std::ofstream bytes(file, std::ios::binary);
        io::Stream out(bytes);
        out.setCompression(compression);
        out.write(grids, notes);
    }
    if (std::string(file) == "odd.vdb") return;
    std::ifstream bytes(file, std::ios::binary);
    GridPtrVecPtr read = io::Stream(bytes, false).getGrids();
    for (auto grid : *read) {
        describe<FloatGrid>(file, grid->getName(), grid);
        describe<DoubleGrid>(file, grid->getName(), grid);
        describe<HalfGrid>(file, grid->getName(), grid);
        describe<Int32Grid>(file, grid->getName(), grid);
    }
}

int main() {
    using namespace math;
    initialize();
    const uint32_t zip = io::COMPRESS_ZIP, mask = io::COMPRESS_ACTIVE_MASK, blosc = io::COMPRESS_BLOSC;
    const Coord zero(0), astride(-16, 4088, 120);
    const Vec3d shift(1.5, -2, 0.25), scale(0.5, 0.25, -2);
    Mat4d sheared(0.2, 0.1, 0.0, 0.0, -0.1, 0.3, 0.05, 0.0, 0.02, 0.0, 0.4, 0.0, 3.0, -1.0, 2.0, 1.0);
    auto density = [&] { return puff<FloatGrid>("density", zero); };

    write("blosc.vdb", blosc | mask, {placed<UniformScaleMap>(density(), 0.1)});
    write("zip.vdb", zip | mask, {placed<ScaleTranslateMap>(density(), scale, shift)});
    write("masks.vdb", mask, {placed<UniformScaleTranslateMap>(halved(density()), 0.5, shift)});
    write("plain.vdb", io::COMPRESS_NONE, {placed<AffineMap>(halved(density()), sheared)}, false);
    write("unmasked.vdb", blosc, {placed<TranslationMap>(density(), shift)});

    auto shared = density(), tiled = voxels("tiled", {1, 2}), ball = FloatGrid::create(2);
    auto instance = shared->copy();
    instance->setName("instance");
    tiled->tree().addTile(2, {0, -128, 0}, 0.75f, true);
    tiled->tree().addTile(3, {-4096, 0, 0}, 0.5f, false);
    ball->setName("ball");
    ball->setGridClass(GRID_LEVEL_SET);
    for (Coord at : CoordBBox(Coord(0), Coord(47))) {
        float distance = std::round(4 * ((at.asVec3s() - Vec3s(20, 20, 20)).length() - 16)) / 4;
        if (std::abs(distance) < 2) ball->tree().setValue(at, distance);
        if (distance <= -2) ball->tree().setValueOff(at, -2);
    }
    ball->pruneGrid();
    GridPtrVec several = {
        halved(velocity()),
        placed<ScaleMap>(puff<DoubleGrid>("double", zero), scale),
        shared,
        placed<UnitaryMap>(instance, Vec3d(0, 0.6, 0.8), 1.0),
        halved(puff<FloatGrid>("astride", astride)),
        halved(puff<HalfGrid>("half", zero)),
        puff<Int32Grid>("whole", zero),
        puff<FloatGrid>("warm", zero, 0.5),
        tiled,
    };
    write("stream.vdb", zip | mask, several, false);
    several.push_back(ball);
    write("several.vdb", blosc | mask, several);

    auto flags = BoolGrid::create();
    flags->setName("flags");
    flags->tree().setValue(zero, true);
    auto vast = voxels("vast", {});
    vast->tree().addTile(3, zero, 1, true);
    write("odd.vdb", blosc | mask, {
        velocity(), flags, voxels("overshoot", {1, -0.01f, 2}), voxels("signed", {1, -1}), voxels("nan", {1, NAN}),
        voxels("empty", {}), vast, voxels("twin", {1}), voxels("twin", {2}),
        placed<NonlinearFrustumMap>(voxels("frustum", {1}), BBoxd(Vec3d(0), Vec3d(8)), 0.5, 2.0),
    });
}
