#!/usr/bin/env bash
# Gradescope runs this once, to build the image. Its own Python may be too old, so uv fetches one.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"
[ -f requirements.txt ] || cd /autograder/source

apt-get update
apt-get install -y python3-venv
python3 -m venv /opt/uv
/opt/uv/bin/pip install uv
UV_PYTHON_INSTALL_DIR=/opt/python /opt/uv/bin/uv venv --python "$(cat python-version)" /opt/grader
/opt/uv/bin/uv pip install --python /opt/grader --compile-bytecode -r requirements.txt
chmod -R a+rX /opt
