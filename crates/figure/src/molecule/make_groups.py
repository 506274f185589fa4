"""Write groups.txt: the settings of the 230 space groups of the International Tables, as gemmi lists them."""

from pathlib import Path

import gemmi


def generators(group: gemmi.SpaceGroup) -> list[str]:
    chosen: list[gemmi.Op] = []
    reached = {"x,y,z"}
    for operation in sorted(group.operations(), key=lambda own: -abs(own.rot_type())):
        if operation.wrap().triplet() not in reached:
            chosen.append(operation.wrap())
            while more := {(own * gemmi.Op(known)).wrap().triplet() for own in chosen for known in reached} - reached:
                reached |= more
    return [own.triplet() for own in chosen]


def names(group: gemmi.SpaceGroup) -> list[str]:
    """The full symbol, the short one, and those of other editions and of the Protein Data Bank."""
    words, suffix = group.hm.lower().split(), f":{group.ext.lower()}" * (group.ext != "\0")
    spellings = ["".join(words)]
    if 3 <= group.number <= 15:
        spellings.append("".join(word for word in words if word != "1"))
    if group.number >= 200:
        spellings.append(spellings[0].replace("-3", "3"))
    if group.number in (39, 41, 64, 67, 68):
        # The double glide plane lies across the centred face.
        face = 1 + "abc".find(words[0])
        spellings += ["".join([*words[:face], "e", *words[face + 1 :]])] * (face > 0)
    return [own + suffix for own in dict.fromkeys(spellings)] + ["h" + spellings[0][1:]] * (suffix == ":h")


if __name__ == "__main__":
    rows = (
        [str(group.number), " ".join(names(group)), group.hall.strip().lower(), " ".join(generators(group))]
        for group in gemmi.spacegroup_table()
    )
    Path(__file__).with_name("groups.txt").write_text("".join("|".join(row) + "\n" for row in rows))
