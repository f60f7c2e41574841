"""The tests that ship with the package: run them with `pytest --pyargs theory_checks`."""
