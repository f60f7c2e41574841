import pytest

from theory_checks.instances.tables import read_table


@pytest.fixture
def read(tmp_path):
    def read(content, target="y", **columns):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, target, **columns)

    return read
