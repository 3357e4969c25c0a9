"""A course's nbgrader_config.py."""

import os
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from autograder.errors import UserError


def enter(course: Path) -> CourseDirectory:
    """Move to the course's folder, where nbgrader's relative paths start."""
    os.chdir(course)
    config = Config()
    for place in [*jupyter_config_path()[::-1], str(course)]:
        path = Path(place, "nbgrader_config.py")
        try:
            if os.path.isfile(path):
                config.merge(PyFileConfigLoader(str(path)).load_config())
        except Exception as error:
            raise UserError(f"{path} cannot be loaded: {type(error).__name__}: {error}.") from None
    source = config.CourseDirectory.get("source_directory", "source")
    if (course / source).is_dir() or "root" not in config.CourseDirectory:
        config.CourseDirectory.root = str(course)  # it may name the place that the course was copied from
    return CourseDirectory(config=config)


def folder(course: CourseDirectory, step: str, assignment: str) -> Path:
    return Path(course.format_path(step, ".", assignment))
