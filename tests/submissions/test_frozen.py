"""Frozen copies keep the code that played, here and on other machines."""

import errno
import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pytest

from arena.errors import ArenaError
from arena.submissions import intact, pack, unpack

FILES = {"bot.py": "main", "data/é.txt": "weights"}


@pytest.fixture
def entrant(contest):
    contest.write({f"bots/a/{name}": text for name, text in FILES.items()})
    return contest.only()


def test_the_digest_is_of_paths_and_bytes_alone(entrant):
    main, weights = (hashlib.sha256(data).digest() for data in (b"main", b"weights"))
    whole = hashlib.sha256(b"bot.py\0" + main + b"data/\xc3\xa9.txt\0" + weights)
    assert entrant.plugin.content == whole.hexdigest()[:32]


def test_an_edit_makes_a_new_copy_and_leaves_the_old(contest, entrant):
    contest.write({"bots/a/data/é.txt": "better"})
    assert contest.only().fingerprint != entrant.fingerprint
    assert contest.frozen(entrant) == FILES


@pytest.mark.parametrize(
    "tamper",
    [
        lambda copy: (copy / "bot.py").write_bytes(b"evil"),
        lambda copy: (copy / "extra.pyc").write_bytes(b""),
        lambda copy: (copy / "bot.py").unlink(),
        lambda copy: (shutil.rmtree(copy), copy.write_bytes(b"")),
        shutil.rmtree,
    ],
)
def test_a_spoilt_copy_is_noticed_and_replaced(contest, entrant, tamper):
    content = entrant.plugin.content
    tamper(contest.store / content)
    assert not intact(contest.store, content)
    with pytest.raises(ArenaError, match="missing or was changed"):
        pack(contest.store, content)
    assert contest.only() == entrant
    assert intact(contest.store, content)
    assert contest.frozen(entrant) == FILES


def test_a_full_disk_is_nobodys_exclusion_and_leaves_nothing(contest, monkeypatch):
    contest.write({"bots/a.py": ""})
    write_bytes = Path.write_bytes

    def write(path, data):
        if contest.store in path.parents:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", write)
    with pytest.raises(OSError, match="No space"):
        contest.gather()
    assert list(contest.store.iterdir()) == []


@pytest.mark.parametrize("spoilt", [False, True])
def test_racing_workers_all_end_with_the_copy(contest, entrant, spoilt):
    content = entrant.plugin.content
    data = pack(contest.store, content)

    def arrive(store):
        unpack(data, store, content)
        return (store / content / "bot.py").read_bytes()

    for store in (Path(f"worker{number}") for number in range(10)):
        if spoilt:
            contest.write({store / content / "bot.py": "evil"})
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(arrive, [store] * 4)) == [b"main"] * 4
        assert intact(store, content)
        assert [path.name for path in store.iterdir() if path.is_dir()] == [content]


def test_a_wrong_parcel_writes_nothing(contest, entrant):
    content = entrant.plugin.content
    data = pack(contest.store, content)
    escaping = msgspec.msgpack.encode([(b"../x", b"", False)])
    its_digest = hashlib.sha256(b"../x\0" + hashlib.sha256().digest()).hexdigest()[:32]
    for parcel, name in [
        (data[:-3], content),
        (data.replace(b"main", b"evil"), content),
        (data, "../up"),
        (escaping, its_digest),
    ]:
        with pytest.raises(ArenaError):
            unpack(parcel, Path("worker"), name)
    assert not Path("worker").exists()
