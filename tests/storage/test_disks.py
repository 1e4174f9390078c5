"""Real file systems: one that keeps deleted files while they are open, and a full one."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

import exes
from exes_client.errors import StorageFull
from tests.support.erasing import ID, QUERY, about, erase, files_with_traces
from tests.support.servers import embedded_server, eventually
from tests.support.storing import mounted

SMALL_DISK = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs"]


def fill(disk):
    with suppress(OSError):
        (disk / "filler").write_bytes(bytes(16 * 2**20))


def test_updates_and_erasure_work_on_storage_that_behaves_like_nfs(staff_home, tmp_path):
    def add(person):
        exes.Workspace(home).update("staff", add_people=[{"id": person}])

    with mounted(["bindfs", staff_home], tmp_path / "nfs") as home, embedded_server(home) as api:
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(add, "abcdef"))
        api.explain(about("p3", system="gcn", exclude=[ID]))
        exes.Workspace(home).erase("staff", ID)
        eventually(lambda: not files_with_traces(staff_home))
        assert len(exes.Workspace(home).people("staff").people) == 26


@pytest.mark.parametrize("through", ["workspace", "server"])
def test_a_full_disk_refuses_an_update_and_still_erases(staff_home, tmp_path, through):
    with mounted(SMALL_DISK, tmp_path / "disk") as disk:
        home = shutil.copytree(staff_home, disk / "home")
        workspace = exes.Workspace(home)
        with embedded_server(home) as api:
            api.explain(about(ID))
            fill(disk)
            with pytest.raises(StorageFull):
                workspace.update("staff", add_people=[{"id": "new"}])
            assert len(workspace.versions("staff")) == 1
            erase(api) if through == "server" else workspace.erase("staff", ID)
            assert files_with_traces(home) == []
            assert workspace.search("staff", QUERY, system="gcn").results


def test_deleting_makes_room_on_a_full_disk(staff_home, tmp_path):
    with mounted(SMALL_DISK, tmp_path / "disk") as disk:
        workspace = exes.Workspace(shutil.copytree(staff_home, disk / "home"))
        fill(disk)
        workspace.delete("staff")
        assert workspace.networks() == []
