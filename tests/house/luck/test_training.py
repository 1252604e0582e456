"""The script that rebuilds Perudo's weights."""

from arena.house.expert.pikopiko.network import load_network
from arena.house.luck.perudo.cups import WEIGHTS_FILE
from training import luck


def test_a_short_run_writes_weights_of_the_shipped_shape(tmp_path, monkeypatch):
    monkeypatch.setattr(luck, "_MATCHES", {2: 30, 4: 3})
    luck.train(helpings=1, passes=2, path=tmp_path / "weights.npz")
    rebuilt, shipped = load_network(tmp_path / "weights.npz"), load_network(WEIGHTS_FILE)
    assert [layer.shape for layer in rebuilt] == [layer.shape for layer in shipped]
