import pytest

from deploy.machine.guest import MACHINE, Guest, overlay, pack_source


@pytest.fixture(scope="session", autouse=True)
def source():
    pack_source()


@pytest.fixture(scope="session")
def machine():
    """On a scratch copy of the disk that the upgrade left, so that any stage can run by itself."""
    if not (MACHINE / "upgraded.qcow2").exists():
        pytest.fail("There is no upgraded disk yet. Run the stage `upgrade` first.")
    guest = Guest(overlay(MACHINE / "upgraded.qcow2", "scratch.qcow2"))
    yield guest
    guest.pull_the_plug()


@pytest.fixture
def guest(machine):
    if not machine.is_on:
        machine.switch_on()
    return machine
