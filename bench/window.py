"""Time the window's first picture and its frames while dragging: xvfb-run python3 window.py TSUYA SCENE.toml."""

import json
import subprocess
import sys
import time

DRAG_SECONDS = 4

if __name__ == "__main__":
    command = [sys.argv[1], "view", sys.argv[2], "--size", "960x540", "--trace"]
    start = time.perf_counter()
    viewer = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    assert viewer.stderr is not None
    viewer.stderr.readline()
    first = time.perf_counter() - start
    time.sleep(1)
    moves = [
        word for step in range(100 * DRAG_SECONDS) for word in ("mousemove", str(200 + step), "300", "sleep", "0.01")
    ]
    begin = time.perf_counter() - start
    subprocess.run(["xdotool", "mousemove", "200", "300", "mousedown", "1", *moves], check=True)
    end = time.perf_counter() - start
    viewer.kill()
    frames = [line.split() for line in viewer.stderr if " frame " in line]
    dragged = [words for words in frames if begin <= float(words[0]) <= end]
    report = {"first picture, seconds": round(first, 3), "frames a second": round(len(dragged) / (end - begin), 1)}
    print(json.dumps({**report, "size while dragging": dragged[len(dragged) // 2][2]}))
