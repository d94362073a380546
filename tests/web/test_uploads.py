import shutil
import tempfile
from pathlib import Path

from curator.web.uploads import keep_temporary_files_in


def test_temporary_files_stay_in_the_cache_even_after_it_was_deleted(project, monkeypatch):
    monkeypatch.setattr(tempfile, "gettempdir", tempfile.gettempdir)
    keep_temporary_files_in(project.cache / "temporary")
    for _ in range(2):
        with tempfile.NamedTemporaryFile() as file:
            assert Path(file.name).is_relative_to(project.cache)
        shutil.rmtree(project.cache)
