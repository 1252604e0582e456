#!/usr/bin/env bash
# Gradescope runs this once, as root, from /autograder/source. It installs the wheel beside it.
set -euo pipefail
cd "$(dirname "$0")"

# Ubuntu 22.04's own Python is too old for Arena.
apt-get update -qq
apt-get install -qq --no-install-recommends python3.11 python3.11-venv
/usr/bin/python3.11 -m venv ../arena-env
../arena-env/bin/pip install --quiet ./dice_arena-*.whl
chmod -R a+rX,go-w ../arena-env .
