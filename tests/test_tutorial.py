"""The tutorial, followed to the letter."""

import re
import shlex
import subprocess
import sys

import pytest

from tests.kit.docs import blocks
from tests.support import arena

pytestmark = pytest.mark.slow


def test_its_commands_print_what_it_says_and_the_bot_ends_up_beating_steady(tmp_path):
    folder, output, verdicts = tmp_path, "", []
    for language, text in blocks("tutorial.md"):
        if language == "python":
            (folder / re.match(r"# (\S+)\n", text)[1]).write_text(text, encoding="utf-8")
        elif language == "text":
            assert set(text.splitlines()) <= set(output.splitlines()), output
        else:
            assert language == "sh"
            for program, *arguments in map(shlex.split, text.splitlines()):
                if program == "cd":
                    folder = folder.joinpath(*arguments)
                elif program == "arena":
                    output = arena(*arguments, cwd=folder).stdout
                    verdicts += re.findall(r"^(\w+): mybot is \w+ than steady", output, re.M)
                else:
                    assert program == "pytest"
                    command = [sys.executable, "-P", "-m", program, *arguments]
                    subprocess.run(command, cwd=folder, check=True)
    assert verdicts == ["Worse", "Better"]
    assert "exactly as stored" in output
