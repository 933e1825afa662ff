"""Pins or installs requirements with pip. This is the only script that runs with the network."""

import compileall
import glob
import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
import venv

CHECKERS = ["pyflakes==3.4.0", "ty==1.5.0"]


class Refused(Exception):
    """The requirements can't be met, however often one tries."""


class Unreachable(Exception):
    """The registry did not answer."""


def python_with_pip() -> str:
    try:
        if int(importlib.metadata.version("pip").split(".")[0]) >= 23:
            return sys.executable
    except importlib.metadata.PackageNotFoundError:
        pass
    venv.create("with-pip", with_pip=True, symlinks=True, upgrade_deps=True)
    return os.path.abspath("with-pip/bin/python")


def explain(output: str, log: str) -> Exception:
    # pip says "no matching distribution" for a registry that is down as well. Only its log tells the two apart.
    for reason in re.findall(r"Could not fetch URL \S+?: (.*)", log):
        if not re.match(r"(403|404|410) ", reason):
            return Unreachable(re.sub(r"//[^/@\s]*@", "//", reason)[:300])
    if re.search(r"HTTP error \d+|Max retries exceeded|ReadTimeoutError|IncompleteRead|No space left", output):
        return Unreachable("a download failed")
    missing = re.search(r"satisfies the requirement (.+?) \(from versions: (.*)\)", output)
    if missing and missing[2] == "none":
        if re.match(r"pytest(?![\w.-])", missing[1]):
            return Unreachable("it does not even list pytest")
        return Refused(f"The registry has no package {missing[1]} for this Python. Check its name.")
    if missing:
        newest = ", ".join(missing[2].split(", ")[-5:])
        return Refused(f"The registry has no version that meets {missing[1]}. Its newest are {newest}.")
    conflict = re.search(r"The conflict is caused by:\n(.*?)\n\n", output, re.DOTALL)
    if conflict:
        return Refused("These versions conflict: " + "; ".join(map(str.strip, conflict[1].splitlines()[:8])) + ".")
    return Refused("pip could not install the packages:\n" + "\n".join(output.strip().splitlines()[-12:]))


class Pip:
    def __init__(self, wheels_only: bool) -> None:
        self.python = python_with_pip()
        self.binary = "--only-binary=:all:" if wheels_only else "--prefer-binary"

    def install(self, requirements: list[str], options: list[str], python: str | None = None) -> None:
        with open("requirements.txt", "w", encoding="utf-8") as file, open("pip.log", "w"):
            file.write("\n".join(requirements))
        command = [self.python, "-m", "pip", *(["--python", python] if python else []), "install", self.binary]
        command += ["--disable-pip-version-check", "--no-input", "--retries=2", "--log=pip.log", *options]
        # A dry run installs nothing, but a system's Python refuses even that.
        environment = {**os.environ, "PIP_BREAK_SYSTEM_PACKAGES": "1", "PIP_REQUIRE_VIRTUALENV": "0", "PIP_USER": "0"}
        done = subprocess.run(
            [*command, "-r", "requirements.txt"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment
        )
        if done.returncode != 0:
            with open("pip.log", encoding="utf-8", errors="replace") as file:
                raise explain(done.stdout.decode(errors="replace"), file.read())


def pin(pip: Pip, request: dict, folder: str) -> None:
    """Keeps as many of the earlier pins as the requirements allow."""
    options = ["--dry-run", "--ignore-installed", "--report=report.json"]
    for kept in request["attempts"]:
        with open("constraints.txt", "w", encoding="utf-8") as file:
            file.write("\n".join(re.sub(r"\[.*?\]", "", pin) for pin in kept))
        try:
            pip.install(request["requirements"], [*options, "--constraint=constraints.txt"])
            break
        except Refused:
            continue
    else:
        pip.install(request["requirements"], options)
    with open("report.json", encoding="utf-8") as file:
        packages = [item["metadata"] for item in json.load(file)["install"]]
    with open(os.path.join(folder, "pins.txt"), "w", encoding="utf-8") as file:
        file.writelines(f"{package['name']}=={package['version']}\n" for package in packages)


def install(pip: Pip, request: dict, folder: str) -> None:
    venv.create(folder, symlinks=True)
    pip.install(request["pins"], [], python=os.path.join(folder, "bin", "python"))
    tools = os.path.join(folder, "tools")
    shutil.copytree("tools", tools)
    pip.install(CHECKERS, ["--target", tools, "--no-deps", "--no-compile"])
    compileall.compile_dir(tools, quiet=2, rx=re.compile("pyflakes/test/"))
    if not request["confined"]:
        return
    # As an editable install would, so that a test may start a process with an empty environment.
    (site_packages,) = glob.glob(os.path.join(glob.escape(folder), "lib", "python*", "site-packages"))
    with open(os.path.join(site_packages, "project.pth"), "w", encoding="utf-8") as file:
        file.write(f"{os.path.abspath('src')}\n{os.getcwd()}\n")


def main() -> None:
    if sys.version_info < (3, 10):
        sys.exit(f"python3 is {sys.version.split()[0]}.")
    with open("request.json", encoding="utf-8") as file:
        request = json.load(file)
    answer = {}
    try:
        # Without a sandbox, no package's own build script may run.
        {"pin": pin, "install": install}[sys.argv[1]](Pip(wheels_only=not request["confined"]), request, sys.argv[2])
    except Refused as error:
        answer = {"refused": str(error)}
    except Unreachable as error:
        answer = {"unreachable": str(error)}
    with open("answer.json", "w", encoding="utf-8") as file:
        json.dump(answer, file)


main()
