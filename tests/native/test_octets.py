import itertools

import numpy as np

from hyperwords.native.octets import is_utf8


def test_the_kernel_accepts_what_python_decodes():
    borders = [0x41, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC2, 0xDF, 0xE0, 0xED, 0xEF, 0xF0, 0xF4, 0xF5]
    for size in range(5):
        for codes in itertools.product(borders, repeat=size):
            data = b"nine byte" + bytes(codes)
            assert is_utf8(np.frombuffer(data, np.uint8)) == (data.decode(errors="ignore").encode() == data), data
