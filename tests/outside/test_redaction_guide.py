"""The guide to scoring a redactor, followed block by block. tests/cli/guides.rs follows the guides with no Python."""

import os
import re
import subprocess
import sys

from conftest import BINARY, ROOT


def test_each_block_prints_what_the_guide_shows(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/privforge").symlink_to(BINARY.resolve())
    environment = {**os.environ, "PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    guide = (ROOT / "docs/guides/guide-redaction.md").read_text()
    steps = re.findall(r"```(sh|python)\n(.*?)```\s+```text\n(.*?)```", guide, re.DOTALL)
    assert len(steps) == 4
    for language, code, shown in steps:
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        printed = [line.split() for line in (done.stdout + done.stderr).splitlines()]
        assert [line for line in shown.splitlines() if line != "..." and line.split() not in printed] == []
