"""What an installed package carries besides its code."""

from importlib import metadata
from pathlib import Path

import pytest

import fastcurve as fc
from fresh_python import run_python


@pytest.fixture(scope="module")
def installed():
    try:
        return {file.as_posix() for file in metadata.files("fastcurve")}
    except metadata.PackageNotFoundError:
        pytest.skip("fastcurve was not installed by pip")


@pytest.fixture
def package(installed):
    return Path(metadata.distribution("fastcurve").locate_file("fastcurve")).resolve()


@pytest.mark.parametrize("name", ["py.typed", "_core/__init__.pyi"])
def test_the_package_is_typed(name):
    assert (Path(fc.__file__).parent / name).is_file()


def test_eigen_comes_with_its_notice(installed, package):
    assert "fastcurve/include/fastcurve/third_party/Eigen/Core" in installed
    assert "Mozilla Public License" in (package / "share/fastcurve/NOTICE.md").read_text()


def test_cmake_dir_holds_a_package_that_needs_no_build_folder(package):
    folder = Path(run_python("-m", "fastcurve", "--cmake-dir").stdout.removesuffix("\n"))
    assert folder.is_relative_to(package)
    assert (folder / "fastcurveConfig.cmake").is_file()
    for file in folder.iterdir():
        assert "/include/eigen3" not in file.read_text()
        assert "/cpp/include" not in file.read_text()


def test_without_options_the_module_prints_the_configuration():
    assert fc.__version__ in run_python("-m", "fastcurve").stdout
