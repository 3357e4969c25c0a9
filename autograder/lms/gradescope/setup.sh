#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image. The system's python3 is left as it is.
set -euo pipefail
cd "${AUTOGRADER_ROOT:-/autograder}"
chmod 700 source

# Students' code runs as another user, who has to be able to read Python and its libraries.
umask 022
export PATH=/usr/local/bin:/usr/bin:/bin UV_PYTHON_INSTALL_DIR="$PWD/python" UV_NO_CACHE=1

if ! python3 -m pip --version >/dev/null; then
    apt-get update
    apt-get install -y python3-pip
fi
python3 -m pip install --quiet --no-cache-dir --target uv uv

# uv takes a Python of the image's if one is new enough, and otherwise downloads one.
uv/bin/uv venv --no-project --python '>=3.11' env
uv/bin/uv pip install --python env --compile-bytecode source/*.whl --requirements source/requirements.txt
rm -r uv

# Fails the build now, if this image could not grade later. It also fills matplotlib's font cache.
XDG_CACHE_HOME="$PWD/cache" env/bin/python -I -m autograder.lms.gradescope.run --try
