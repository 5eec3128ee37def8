"""Loaders on generated files in the real layouts, and downloads from a server on loopback."""

import gzip
import hashlib
import io
import os
import pickle
import struct
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from PIL import Image
from support import binary_batch, random_images

from benchmark.errors import DataError
from benchmark.paths import DATA_DIR_VARIABLE
from benchmark.tasks.datasets import celeba, cifar10, mnist

DIGITS, PHOTOS = random_images(9, 28, 1), random_images(9, 32, 3)
MNIST, CIFAR10, CELEBA = mnist.MNIST(), cifar10.CIFAR10(), celeba.CelebA()
TRAIN_IDX, TEST_IDX = "train-images-idx3-ubyte", "t10k-images-idx3-ubyte"


@pytest.fixture
def put(folder, monkeypatch):
    """Writes files into data_dir."""
    monkeypatch.setenv(DATA_DIR_VARIABLE, "my data")

    def write(files):
        for name, content in files.items():
            (folder / "my data" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "my data" / name).write_bytes(content)

    return write


def loaded(dataset, train, test, download=False):
    dataset.prepare(download)
    return np.concatenate([dataset.images("train", train), dataset.images("test", test)])


def idx(images):
    return struct.pack(">4i", 2051, *images.shape[:3]) + images.tobytes()


def python_2_batch(images):
    """As Python 2 wrote it: its strings are bytes, and so are the array's contents."""
    data = images.transpose(0, 3, 1, 2).tobytes()
    return (
        b"\x80\x02}U\x04datacnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R"
        + (
            b"(K\x01K"
            + bytes([len(images)])
            + b"M\x00\x0c\x86cnumpy\ndtype\nU\x02u1K\x00K\x01\x87R"
        )
        + b"(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb\x89"
        + (b"T" + struct.pack("<i", len(data)) + data + b"tbs.")
    )


def python_3_batch(images):
    return pickle.dumps({b"data": images.transpose(0, 3, 1, 2).reshape(len(images), -1)}, 2)


def cifar_files(pattern, encode):
    batches = {"data_batch_1": PHOTOS[:4], "data_batch_2": PHOTOS[4:7], "test_batch": PHOTOS[7:]}
    return {pattern.format(name): encode(images) for name, images in batches.items()}


def tarred(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in [*reversed(files.items()), ("readme.html", b"<html>")]:
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


BINARY = cifar_files("cifar-10-batches-bin/{}.bin", binary_batch)
PYTHON = cifar_files("cifar-10-batches-py/{}", python_2_batch)


@pytest.mark.parametrize(
    "pattern",
    [
        "MNIST/raw/{}-images-idx3-ubyte",
        "mnist/{}-images-idx3-ubyte.gz",
        "{}-images.idx3-ubyte",
        "{0}-images-idx3-ubyte/{0}-images-idx3-ubyte",
        "mnist/{0}-images.idx3-ubyte/{0}-images.idx3-ubyte",
    ],
)
def test_mnist_in_every_layout(put, pattern):
    pack = gzip.compress if pattern.endswith(".gz") else bytes
    put(
        {
            pattern.format("train"): pack(idx(DIGITS[:7])),
            pattern.format("t10k"): pack(idx(DIGITS[7:])),
        }
    )
    put({f"FashionMNIST/raw/{TRAIN_IDX}": idx(255 - DIGITS)})
    np.testing.assert_array_equal(loaded(MNIST, 7, 2), DIGITS)


@pytest.mark.parametrize(
    "files",
    [
        BINARY,
        PYTHON,
        cifar_files("cifar10/cifar-10-batches-py/{}", python_3_batch),
        {"cifar-10-binary.tar.gz": tarred(BINARY)},
        {"cifar-10-python.tar.gz": tarred(PYTHON)},
    ],
    ids=lambda files: next(iter(files)),
)
def test_cifar_10_in_every_layout(put, files):
    put(files)
    np.testing.assert_array_equal(loaded(CIFAR10, 7, 2), PHOTOS)


def face(shade, size=(178, 218)):
    """Grey in its central square, and red outside it."""
    picture, content = Image.new("RGB", size, "red"), io.BytesIO()
    picture.paste((shade,) * 3, (0, 8, 178, 210))
    picture.save(content, "jpeg")
    return content.getvalue()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


FACES = {f"img_align_celeba/00000{n}.jpg": face(50 * n) for n in range(1, 5)}
PARTITION = {celeba.PARTITION: b"000001.jpg 0\n000002.jpg 2\n000003.jpg 1\n000004.jpg 0\n"}


@pytest.mark.parametrize(
    "files",
    [
        {f"celeba/{name}": content for name, content in (FACES | PARTITION).items()},
        {"img_align_celeba.zip": zipped(FACES)} | PARTITION,
        FACES
        | {
            celeba.PARTITION: b"\xef\xbb\xbf"
            + PARTITION[celeba.PARTITION].replace(b"\n", b" \r\n\r\n")
        },
        {f"img_align_celeba/{name}": content for name, content in FACES.items()}
        | {
            "list_eval_partition.csv": b"image_id,partition\r\n"
            + PARTITION[celeba.PARTITION].replace(b" ", b",")
        },
    ],
    ids=["folder", "zip", "saved on Windows", "Kaggle"],
)
def test_celeba_is_cropped_split_and_decoded_only_once(put, files, monkeypatch):
    put(files)
    CELEBA.prepare(download=True)
    monkeypatch.delattr(celeba, "Image")
    assert isinstance(CELEBA.images("train", 3), np.memmap)
    expected = np.array([50, 200, 150, 100]).reshape(4, 1, 1, 1) * np.ones((32, 32, 3))
    np.testing.assert_allclose(loaded(CELEBA, 3, 1), expected, atol=2)


class RunsCode:
    def __reduce__(self):
        return os.mkdir, ("it ran",)


@pytest.mark.parametrize(
    ("dataset", "files", "message"),
    [
        (MNIST, {}, "There is no usable MNIST in my data"),
        (MNIST, {TRAIN_IDX: idx(DIGITS)[:-392]}, f"{TRAIN_IDX} is damaged.* 8.5 of its 9 images"),
        (MNIST, {f"{TRAIN_IDX}.gz": gzip.compress(idx(DIGITS))[:-9]}, "ubyte.gz is damaged"),
        (MNIST, {TRAIN_IDX: b"<html>Quota exceeded</html>"}, "ubyte is damaged.*header"),
        (
            MNIST,
            {TRAIN_IDX: idx(DIGITS[:2])},
            f"need 3 train images.* are 2 in my data/{TRAIN_IDX}",
        ),
        (CIFAR10, {"data_batch_1.bin": binary_batch(PHOTOS)[:-1]}, "1.bin is damaged.*middle"),
        (CIFAR10, {"data_batch_1.bin": b"x" * 3073}, "1.bin is damaged.*label"),
        (CIFAR10, {"data_batch_2.bin": binary_batch(PHOTOS)}, "need 3 train images.* are 0"),
        (CIFAR10, {"data_batch_1": python_2_batch(PHOTOS)[:-9]}, "data_batch_1 is damaged"),
        (CIFAR10, {"data_batch_1": pickle.dumps(RunsCode())}, "asks to run posix.mkdir"),
        (CIFAR10, {"cifar-10-python.tar.gz": tarred(PYTHON)[:999]}, "tar.gz is damaged"),
        (CELEBA, FACES, "no usable CelebA.*\n.*list_eval_partition.txt"),
        (CELEBA, {"img_align_celeba.zip": b"<html>"} | PARTITION, "celeba.zip is damaged"),
        (CELEBA, FACES | {celeba.PARTITION: b"000001.jpg 0\n000002.jpg"}, "txt is damaged.*line 2"),
        (CELEBA, FACES | {celeba.PARTITION: b"000009.jpg 0"}, "000009.jpg is damaged"),
        (
            CELEBA,
            FACES | PARTITION | {"img_align_celeba/000003.jpg": face(0, (64, 64))},
            "3.jpg.*218",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_data_are_named_with_a_remedy(put, folder, dataset, files, message):
    put(files)
    with pytest.raises(DataError, match=message) as caught:
        loaded(dataset, 3, 1)
    assert str(caught.value).endswith(dataset.remedy)
    assert not (folder / "it ran").exists()


@pytest.fixture
def serve(put, folder, monkeypatch):
    """Offers files on loopback, at the addresses that the data sets download from."""
    handler = partial(SimpleHTTPRequestHandler, directory=folder / "my data/served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(mnist.MNIST, "url", address)
        monkeypatch.setattr(cifar10, "URL", f"{address}/cifar-10-python.tar.gz")
        yield lambda files: put({f"served/{name}": content for name, content in files.items()})
        server.shutdown()


def md5(content):
    return hashlib.md5(content).hexdigest()


def test_only_what_is_missing_is_downloaded_with_a_progress_bar(put, serve, monkeypatch, capsys):
    digits, photos = gzip.compress(idx(DIGITS[7:])), tarred(PYTHON)
    put({TRAIN_IDX: idx(DIGITS[:7])})
    serve({f"{TEST_IDX}.gz": digits, "cifar-10-python.tar.gz": photos})
    monkeypatch.setattr(mnist.MNIST, "checksums", ("", md5(digits)))
    monkeypatch.setattr(cifar10, "MD5", md5(photos))
    for _ in range(2):
        np.testing.assert_array_equal(loaded(MNIST, 7, 2, download=True), DIGITS)
        np.testing.assert_array_equal(loaded(CIFAR10, 7, 2, download=True), PHOTOS)
    output = capsys.readouterr().err
    assert output.count("GET /") == 2
    assert "100%" in output


@pytest.mark.parametrize(
    ("files", "message"),
    [({"cifar-10-python.tar.gz": b"<html>Quota</html>"}, "checksum"), ({}, "Cannot download")],
)
def test_a_failed_download_leaves_no_file(serve, folder, files, message):
    serve(files)
    with pytest.raises(DataError, match=message):
        CIFAR10.prepare(download=True)
    assert [path.name for path in (folder / "my data").iterdir()] == ["served"] * len(files)
