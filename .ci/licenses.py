"""Print the licences of the crates that are linked into builds for these targets: licenses.py TARGET..."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

NOTICE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
RULE = "=" * 80


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE).stdout.decode()


def main() -> None:
    targets = [f"--target={target}" for target in sys.argv[1:]]
    tree = cargo("tree", "--workspace", "--edges=normal,no-proc-macro", "--prefix=none", *targets)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    users: dict[str, set[str]] = defaultdict(set)
    print("tsuya is built with these crates. The licence files that they come with follow the list.\n")
    for crate in json.loads(cargo("metadata", "--format-version=1"))["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
            name, folder = f"{crate['name']} {crate['version']}", Path(crate["manifest_path"]).parent
            print(name, *filter(None, [crate["license"], crate["repository"]]), sep=", ")
            for path in sorted(folder.rglob("*")):
                if path.is_file() and path.suffix != ".rs" and any(map(NOTICE.match, path.relative_to(folder).parts)):
                    users[path.read_text("utf-8", "replace").strip()].add(name)
    for text, names in users.items():
        print("", RULE, ", ".join(sorted(names)), RULE, text, sep="\n")


if __name__ == "__main__":
    main()
