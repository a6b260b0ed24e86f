"""Users' files, in `estimate` and as a campaign's source. Below 100 rows nothing is trained, which is quick."""

import ctypes
import itertools
import os
import struct
import zlib

import h5py
import numpy as np
import pandas as pd
import pytest
from conftest import INJECTOR, answer, exported, infodim
from matplotlib.image import imsave
from PIL import Image
from scipy.io import savemat

from infodim import estimate, load

X = np.random.default_rng(0).integers(0, 100, size=(60, 3))
Y = X[:, :2] + np.random.default_rng(1).integers(0, 100, size=(60, 2))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("y.npy", Y)


def correlations(x, y):
    bases = [np.linalg.qr(view - view.mean(0))[0] for view in (x, y)]
    return np.linalg.svd(bases[0].T @ bases[1], compute_uv=False)


def check_read(name, *flags, x=X, y=Y):
    found = answer("estimate", name, "y.npy", *flags)
    assert found["cca"]["correlations"] == pytest.approx(correlations(x, y), abs=1e-5)
    return found


def notes(name):
    return " ".join(answer("estimate", name, "y.npy")["notes"])


def refusal(*words):
    return infodim("estimate", *words, expect=2).stderr


@pytest.mark.parametrize(
    "kind", ["<f2", ">f4", "<f8", ">f8", "g", "i1", ">i2", "<i4", ">i8", "u1", "<u2", ">u4", "<u8", "?"]
)
def test_npy_of_every_type_order_and_version(kind):
    x = X > 50 if kind == "?" else X
    with open("x.npy", "wb") as file:
        np.lib.format.write_array(file, x.astype(kind, order="CF"[">" in kind]), version=(1 + len(kind) % 3, 0))
    check_read("x.npy", x=x)


def test_files_of_several_arrays():
    arrays = {"x": np.asfortranarray(X), "trials": np.asfortranarray(X.reshape(12, 5, 3)), "flipped": X.T}
    np.savez_compressed("all.npz", **arrays)
    savemat("all.mat", arrays, do_compression=True)
    with h5py.File("all.h5", "w") as file:
        for name, values in arrays.items():
            file.create_dataset(name, data=values, compression="gzip")
        file["group/flags"] = X > 50
    for path in ("all.npz", "all.mat", "all.h5"):
        check_read(f"{path}:x")
        check_read(f"{path}:trials")
        check_read(f"{path}:flipped", "--transpose", "x")
        assert "several arrays" in refusal(path, "y.npy")
        assert "did you mean 'trials'" in refusal(f"{path}:trails", "y.npy")
    check_read("all.h5:/group/flags", x=X > 50)
    assert "60 samples × 3 features, in 12 trials" in infodim("estimate", "all.npz:trials", "y.npy").stderr


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ({}, ""),
        ({"index": False}, ""),
        ({"index": False, "header": False, "sep": "\t"}, ""),
        (
            {"sep": ";", "decimal": ",", "header": ["é", "b c", "d"], "encoding": "cp1252", "lineterminator": "\r\n"},
            ":2-4",
        ),
        ({"header": ["é", "b c", "d"], "encoding": "utf-8-sig"}, ":é,b c,4"),
    ],
)
def test_tables_as_they_are_saved(options, columns):
    pd.DataFrame(X + 0.25).to_csv("x.csv", **options)
    check_read("x.csv" + columns)


@pytest.mark.parametrize("cell", ["", "nan", "NA", "inf"])
@pytest.mark.parametrize("row", [0, 16])
def test_a_missing_cell_is_refused_or_dropped_from_both_views(cell, row):
    table = pd.DataFrame(X, columns=["V1", "CA1", "MT"]).astype(str)
    table.loc[row, "CA1"] = cell
    table.to_csv("x.csv", index=False)
    assert f"x.csv: row {row + 1} (line {row + 2}), column 'CA1' is empty" in refusal("x.csv", "y.npy")
    assert check_read("x.csv", "--drop-incomplete", x=np.delete(X, row, 0), y=np.delete(Y, row, 0))["incomplete"] == 1


def test_columns_by_pattern_and_by_number():
    pd.DataFrame(X, columns=["V1_a", "V2_a", "V1_b"]).to_csv("x.csv", index=False)
    np.save("x.npy", np.asfortranarray(X))
    for name in ("x.csv:V1_*", "x.npy:1,3-3"):
        check_read(name, x=X[:, ::2])


def test_views_that_do_not_pair_up_are_refused_with_the_cause():
    np.save("x.npy", X.T)
    assert all(part in refusal("x.npy", "y.npy") for part in ("3 × 60", "60 × 2", "transposed"))
    np.save("x.npy", X[:50])
    assert "50 × 3" in refusal("x.npy", "y.npy")
    for name, row in (("a.csv", 5), ("b.csv", 9)):
        np.savetxt(name, np.where(np.arange(60) == row, "", (X[:, 0] + 0.5).astype(str)), "%s")
    assert "may not pair up" in refusal("a.csv", "b.csv")


def test_arrays_that_cannot_be_used_are_refused_with_the_reason(tmp_path):
    for values, reason in (
        (X * 1j, "complex"),
        (X.astype(object), "Python objects"),
        (X.astype(str), "text"),
        (X[:0], "no values"),
    ):
        np.save("x.npy", values)
        assert reason in refusal("x.npy", "y.npy")
    np.save("x.npy", np.where(X[4, 1] == X, np.nan, X))
    assert "is nan" in refusal("x.npy", "y.npy")
    np.savez("x.npz", X)
    savemat("x.mat", {"x": X}, do_compression=True)
    for path in (tmp_path / "x.npy", tmp_path / "x.npz", tmp_path / "x.mat"):
        path.write_bytes(path.read_bytes()[:-100])
        assert "cut short" in refusal(path, "y.npy")
    np.savez("x.npz", X)
    damaged = bytearray((tmp_path / "x.npz").read_bytes())
    damaged[600] ^= 1
    (tmp_path / "x.npz").write_bytes(damaged)
    assert "damaged" in refusal("x.npz", "y.npy")
    savemat("x.mat", {"x": X}, do_compression=True)
    damaged = bytearray((tmp_path / "x.mat").read_bytes())
    damaged[-1] ^= 1  # Only the checksum can tell.
    (tmp_path / "x.mat").write_bytes(damaged)
    assert "damaged" in refusal("x.mat", "y.npy")
    for shape, reason in (((10**8, 100), "promises"), ((2**62, 2**62), "past the limit")):
        with open("x.npy", "wb") as file:
            np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
        assert reason in refusal("x.npy", "y.npy")


@pytest.mark.parametrize("start", [[0, 5e-61], [5e-61, 1e-60], [1e-300, 0]])
def test_a_column_may_start_with_tiny_values(start):
    x = X.astype(float)
    x[:2, 1] = start
    np.save("x.npy", x)
    check_read("x.npy", x=x)


def test_a_wild_first_value_does_not_wipe_out_its_column():
    x = np.where(np.arange(60)[:, None] == 0, 1e20, X)
    np.save("x.npy", x)
    np.save("y.npy", np.where(x[:, :2] > 1e19, np.nan, Y))
    check_read("x.npy", "--drop-incomplete", x=X[1:], y=Y[1:])


def test_a_file_that_holds_more_or_less_than_is_read_says_so():
    with open("x.npy", "wb") as file:
        np.save(file, X)
        np.save(file, X)
    assert "more bytes follow" in notes("x.npy")

    layout = h5py.VirtualLayout(X.shape, X.dtype)
    for part in (0, 1):
        with h5py.File(f"part{part}.h5", "w") as file:
            file["x"] = X[30 * part : 30 * part + 30]
            layout[30 * part : 30 * part + 30] = h5py.VirtualSource(file["x"])
        with h5py.File("all.h5", "a") as file:
            file.create_virtual_dataset(["half", "virtual"][part], layout)
    with h5py.File("all.h5", "a") as file:
        file["link"] = h5py.ExternalLink("part1.h5", "x")
        file.create_dataset("raw", data=X, external="raw.bin")
        file.create_dataset("unwritten", X.shape, float)
        file.create_dataset("stopped", X.shape, float, chunks=(10, 3))[:40] = X[:40]
    check_read("all.h5:virtual")
    check_read("all.h5:raw")
    assert "only 90 of the virtual dataset's 180 values" in notes("all.h5:half")
    assert "only 4 of the dataset's 6 chunks" in notes("all.h5:stopped")
    os.remove("part1.h5")
    os.truncate("raw.bin", 100)
    for name, cause in (("virtual", "part1.h5"), ("link", "part1.h5"), ("raw", "raw.bin"), ("unwritten", "no value")):
        assert cause in refusal(f"all.h5:{name}", "y.npy")


def test_hdf5_bitfields_are_read_where_files_cannot_be_locked():
    with h5py.File("x.h5", "w") as file:
        bits = h5py.h5d.create(file.id, b"x", h5py.h5t.STD_B8LE, h5py.h5s.create_simple(X.shape))
        bits.write(h5py.h5s.ALL, h5py.h5s.ALL, X.astype(np.uint8), h5py.h5t.STD_B8LE)
        assert "open for writing" in refusal("x.h5", "y.npy")
    check_read("x.h5")
    infodim("estimate", "x.h5", "y.npy", env=os.environ | {"LD_PRELOAD": str(INJECTOR), "FAULT": "no_locks"})


def test_dataframes_keep_their_names_and_refuse_another_order():
    x = pd.DataFrame(
        {"on": X[:, 0] > 50, "count": pd.array(X[:, 1], "Int64"), "dead": 0, "cue": pd.Categorical(X[:, 2])}
    )
    found = estimate(x, pd.DataFrame(Y))
    assert found.cca["correlations"] == pytest.approx(correlations(np.c_[X[:, 0] > 50, X[:, 1:]], Y), abs=1e-5)
    assert any("column 'dead': constant" in note for note in found.notes)
    with pytest.raises(ValueError, match="same index in another order"):
        estimate(x, pd.DataFrame(Y)[::-1])
    x.loc[3, "count"] = pd.NA
    with pytest.raises(ValueError, match="row 4, column 'count'"):
        estimate(x, Y)
    with pytest.raises(ValueError, match="column 'cue' holds str"):
        estimate(x.assign(cue="left"), Y)


def save_png(path, greys, gamma):
    """Of 16 bits."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    chunks = [
        chunk(b"IHDR", struct.pack(">IIB4x", *greys.shape[::-1], 16)),
        chunk(b"gAMA", struct.pack(">I", gamma)) if gamma else b"",
        chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in greys))),
        chunk(b"IEND", b""),
    ]
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


@pytest.mark.parametrize("gamma", [None, 45455])
def test_frames_of_16_bits_keep_their_counts(tmp_path, gamma):
    counts = 1990 + X // 5
    (tmp_path / "film").mkdir()
    for frame, row in enumerate(counts):
        save_png(tmp_path / f"film/{frame}.png", row[None], gamma)
    check_read("film", x=counts)
    (tmp_path / "film/60.tif").touch()
    assert "film/60.tif" in notes("film")


@pytest.mark.parametrize("kind", [np.uint8, ">u2", np.float32])
def test_tiff_frames_as_files_and_as_pages(tmp_path, kind):
    frames = [Image.fromarray(row[None].astype(kind)) for row in X]
    for folder in ("frames", "stacks"):
        (tmp_path / folder).mkdir()
    for place, frame in enumerate(frames):
        frame.save(f"frames/{place}.tif")
    for name, own in (("film.tiff", frames), ("stacks/9.tif", frames[:20]), ("stacks/10.tif", frames[20:])):
        own[0].save(name, save_all=True, append_images=own[1:])
    for name in ("frames", "film.tiff", "stacks"):
        check_read(name)
    assert answer("estimate", "stacks")["samples"] == 60 - 2 * 3


def test_frames_are_taken_in_the_order_of_their_numbers(tmp_path):
    films = np.random.default_rng(2).integers(256, size=(2, 60, 1, 2), dtype=np.uint8)
    for (film, frame), _ in np.ndenumerate(films[:, :, 0, 0]):
        (tmp_path / f"films/{film}").mkdir(parents=True, exist_ok=True)
        imsave(f"films/{film}/{frame}.png", np.repeat(films[film, frame, :, :, None], 3, axis=2))
    found = answer("estimate", "films", "--set", "epochs=1")
    windows = [np.concatenate([films[:, t : t + 57], films[:, t + 1 : t + 58]], 2).reshape(114, 4) for t in (0, 2)]
    assert found["samples"] == 114
    assert found["cca"]["correlations"] == pytest.approx(correlations(*windows), abs=1e-4)
    (tmp_path / "films.yaml").write_text("data: {source: file, path: films}\ntraining: {epochs: 1}")
    assert answer("run", "films.yaml")["done"] == 1
    (tmp_path / "films/1/30.png").unlink()
    assert "a frame is missing" in refusal("films")


def test_anyones_configurations_get_a_campaign(tmp_path):
    """Each spin copies one hidden spin with some error, so the top and bottom rows share a known information."""

    def save(size, error, seed=0):
        random = np.random.default_rng(seed)
        spins = random.choice([-1, 1], (3000, 1, 1)) * np.where(random.random((3000, size, size)) < error, -1, 1)
        with h5py.File(f"L{size}_T{float(error)}.h5", "w") as file:
            file["spins"] = spins.astype(np.int8)

    for size in (4, 6):
        for error in (0, 0.5):
            save(size, error)
    (tmp_path / "own.yaml").write_text(
        'data: {source: file, path: "L{L}_T{T}.h5", L: [4, 6], T: [0, 0.5], views: rows}\n'
        "estimator: {method: [neural, chain_rule], kz: 4, width: 32}\n"
        "training: {epochs: 10, learning_rate: 3.0e-3}\nseeds: 2"
    )
    assert "all seeds read the same samples" in infodim("run", "own.yaml", ranks=3).stderr
    table = load("own.h5")
    assert np.allclose(table.mi_test_bits, table["T"] == 0, atol=0.05)
    grid = load("own.h5", xarray=True)
    assert dict(grid.mi_bits.sizes) == {"L": 2, "T": 2, "method": 2, "seed": 2}
    assert grid.mi_bits.sel({"L": 4, "T": 0, "method": "neural", "seed": 0}) == table.mi_bits[0]
    assert table.spectrum[0].shape == (4,)

    assert answer("run", "own.yaml")["ran"] == 0
    save(4, 0.5, seed=1)
    assert answer("run", "own.yaml")["ran"] == 4
    assert "4 tasks read earlier contents" in infodim("report", "own.h5", "-o", "report").stderr
    assert list(exported("own.h5", "--summary")["count"]) == [2] * 8
    save(4, 0.5)
    assert answer("run", "own.yaml")["ran"] == 0
    with pytest.warns(UserWarning, match="4 tasks read earlier contents"):
        assert set(load("own.h5").id) == set(table.id)
    missing = infodim("run", "own.yaml", "--set", "L=1024", "--set", "T=-1", expect=2)
    assert "own.yaml:1: L1024_T-1.h5: there is no such file" in missing.stderr

    with h5py.File("own.h5", "r+") as store:
        store["mi_bits"][-1] += 1
    with pytest.warns(UserWarning, match="1 damaged rows|earlier contents"):
        assert len(load("own.h5")) == 15


def test_two_ways_to_read_one_file_do_not_outdate_each_other(tmp_path):
    random = np.random.default_rng(0)
    (tmp_path / "own.csv").write_text("\n".join(",".join(map(str, row)) for row in random.normal(size=(200, 4))))
    np.save("long.npy", random.choice([-1, 1], (40, 32, 4)))
    (tmp_path / "own.yaml").write_text(
        "data: {source: file, path: own.csv, views: halves, header: ['yes', 'no']}\nestimator: {method: none}\n---\n"
        "data: {source: file, path: long.npy, split: slices, N: [600, 1200]}\nestimator: {method: none}"
    )
    infodim("run", "own.yaml")
    assert load("own.h5").content.nunique() == 4
    assert len(exported("own.h5", "--summary")) == 4


def test_a_campaign_prepares_files_as_estimate_does(tmp_path):
    x = np.column_stack([X, np.ones(len(X))])
    x[7, 1] = np.nan
    np.save("upright.npy", x)
    np.save("x.npy", x.T)

    def run(data, **options):
        (tmp_path / "own.yaml").write_text(
            f"data: {{source: file, {data}}}\nestimator: {{method: cca}}\ntraining: {{test: 0.04}}"
        )
        return infodim("run", "own.yaml", **options).stderr

    files = "path: x.npy, y_path: y.npy"
    assert "set drop_incomplete: true" in run(files, expect=2)
    assert "transpose: x mends that" in run(f"{files}, drop_incomplete: true", expect=2)
    said = run(f"{files}, drop_incomplete: true, transpose: x, drop_constant: true")
    assert "1 samples with a missing value" in said
    assert "column 4: constant" in said
    run("path: upright.npy, y_path: y.npy, drop_incomplete: true, drop_constant: true")
    transposed, upright = load("own.h5").spectrum
    assert list(transposed) == list(upright)
    left_out = ([7, *held_out] for held_out in itertools.combinations(range(60), 2))
    wanted = np.array([correlations(np.delete(X, rows, 0), np.delete(Y, rows, 0)) for rows in left_out])
    assert abs(wanted - upright).max(axis=1).min() < 1e-6


def test_a_file_is_read_once_for_the_tasks_that_share_it(tmp_path):
    np.save("x.npy", X)
    (tmp_path / "own.yaml").write_text(
        "data: {source: file, path: x.npy, y_path: y.npy}\nestimator: {method: cca}\nseeds: SEEDS"
    )
    libc = ctypes.CDLL(None)

    def openings(seeds):
        watch, opened_or_closed = libc.inotify_init(), 0x30  # Equal events in a row would be merged.
        libc.inotify_add_watch(watch, b"x.npy", opened_or_closed)
        (tmp_path / "seeds.yaml").write_text((tmp_path / "own.yaml").read_text().replace("SEEDS", str(seeds)))
        infodim("run", "seeds.yaml", "-o", f"{seeds}.h5")
        with open(watch, "rb", buffering=0) as events:
            return len(events.read(65536))

    assert openings(8) == openings(1)


def test_a_setting_that_does_not_apply_is_refused():
    np.save("x.npy", X)
    check_read("x.npy", "--set", "head_width=8")
    assert "only if critic is hybrid" in refusal("x.npy", "y.npy", "--set", "head_width=8", "--set", "critic=separable")
    assert "--method neural" in refusal("x.npy", "y.npy", "--set", "kz=8", "--method", "chain_rule")
    assert "needs a second file" in refusal("x.npy", "--views", "halves", "--transpose", "y")


@pytest.mark.parametrize("setting", ["extremes: tame", "drop_constant: true"])
def test_what_symmetries_forbid_is_refused(tmp_path, setting):
    np.save("x.npy", np.random.default_rng(0).choice([-1, 1], (200, 4, 4)))
    (tmp_path / "own.yaml").write_text(f"data: {{source: file, path: x.npy, symmetries: true, {setting}}}")
    assert f"own.yaml:1: '{setting}' does not go with symmetries" in infodim("run", "own.yaml", expect=2).stderr


def test_two_temperatures_may_not_name_one_file(tmp_path):
    for name in ("2.00", "2.01"):
        np.save(f"T{name}.npy", X)
    (tmp_path / "own.yaml").write_text('data: {source: file, path: "T{T:.2f}.npy", T: [2, 2.01], views: halves}')
    infodim("run", "own.yaml", "--dry-run")
    message = infodim("run", "own.yaml", "--dry-run", "--set", "T=2,2.004,2.008", expect=2).stderr
    assert "T = 2 and T = 2.004 both name T2.00.npy" in message


def test_sites_may_have_components_and_the_run_says_what_it_read(tmp_path):
    """Only the first component of two sites, one in each half, is shared."""
    spins = np.random.default_rng(3).normal(size=(2000, 4, 4, 2))
    spins[:, 3, 1, 0] = 0.8 * spins[:, 0, 2, 0] + 0.6 * spins[:, 3, 1, 0]
    np.save("spins.npy", spins)
    (tmp_path / "own.yaml").write_text(
        "data: {source: file, path: spins.npy, split: rows}\n" + "estimator: {method: cca}\ntraining: {test: 0.001}"
    )
    assert "components: 2" in infodim("run", "own.yaml", expect=2).stderr
    echo = infodim("run", "own.yaml", "--set", "components=2").stderr
    assert "2000 samples × 32 features, images of 4 × 4 with 2 components; X has 16 features and Y 16" in echo
    found, wanted = load("own.h5").spectrum[0], correlations(*spins.reshape(2000, 2, 16).swapaxes(0, 1))
    assert found == pytest.approx(wanted, abs=0.005)  # It holds out 2 of the 2000 rows.
    assert found[0] == pytest.approx(0.8, abs=3 * (1 - 0.8**2) / np.sqrt(2000))
