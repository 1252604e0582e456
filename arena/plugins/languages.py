"""The languages, besides Python, whose source Arena can build and start without being told how."""

from typing import NamedTuple

HAND_IN_SOURCE = (
    "Hand in the source instead, with a comment such as `// arena: GAME` in its main file, or with "
    "`build` in its bot.yaml."
)
"""The advice for someone who has handed in a compiled program that cannot run."""


class Language(NamedTuple):
    """A language: how its files end, which programs build it, and how a bot in it is started."""

    name: str
    title: str
    suffix: str
    tools: tuple[str, ...]
    """The programs that build the language. Arena's own recipe uses the first."""
    install: str
    """What to install to get those programs."""
    build: str
    """The command that builds one source file, which is written as {file}."""
    command: str
    """The command that starts the result. {main} is the name of a Java program's main class."""
    smallest_program: str
    """A correct program, which is built to test the toolchain."""
    main_file: str

    def recipe(self, file: str = "", main: str = "Bot") -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the command that builds `file`, by default `main_file`, and the start command."""
        file = file or self.main_file
        file = file if file[0].isalnum() else f"./{file}"  # or it could be taken for an option
        build, command = (
            tuple(word.format(file=file, main=main) for word in line.split())
            for line in (self.build, self.command)
        )
        return build, command


C = Language(
    name="c",
    title="C",
    suffix=".c",
    tools=("gcc", "cc"),
    install="GCC (on Debian or Ubuntu: apt install build-essential)",
    build="gcc -O2 -o bot {file} -lm",
    command="./bot",
    smallest_program='#include <stdio.h>\nint main(void) { puts(""); }\n',
    main_file="bot.c",
)
CPP = Language(
    name="cpp",
    title="C++",
    suffix=".cpp",
    tools=("g++", "c++"),
    install="GCC 10 or later, with g++ (on Debian or Ubuntu: apt install build-essential)",
    build="g++ -O2 -std=c++20 -o bot {file}",
    command="./bot",
    smallest_program="#include <new>\nint main() { delete new int; }\n",
    main_file="bot.cpp",
)
JAVA = Language(
    name="java",
    title="Java",
    suffix=".java",
    tools=("javac", "java"),
    install="a JDK, 11 or later (on Debian or Ubuntu: apt install default-jdk-headless)",
    build="javac -encoding UTF-8 -d . {file}",
    command="java {main}",
    smallest_program="class Bot { public static void main(String[] arguments) {} }\n",
    main_file="Bot.java",
)
RUST = Language(
    name="rust",
    title="Rust",
    suffix=".rs",
    tools=("rustc", "cargo", "cc"),
    install="Rust from https://rustup.rs, and GCC (or on Debian or Ubuntu: apt install cargo gcc)",
    build="rustc -O --edition 2021 --crate-name bot {file}",
    command="./bot",
    smallest_program="fn main() {}\n",
    main_file="bot.rs",
)
JAVASCRIPT = Language(
    name="javascript",
    title="JavaScript",
    suffix=".js",
    tools=("node",),
    install="Node.js 18 or later (on Debian or Ubuntu: apt install nodejs)",
    build="node --check {file}",  # which finds a syntax error before any match is played
    command="node {file}",
    smallest_program="console.log();\n",
    main_file="bot.js",
)
LANGUAGES = C, CPP, JAVA, RUST, JAVASCRIPT
BY_SUFFIX = {language.suffix: language for language in LANGUAGES}


def language_built_by(tool: str) -> Language | None:
    """Return the language that a program such as `g++` belongs to, or None for any other."""
    return next((language for language in LANGUAGES if tool in language.tools), None)
