import pytest

import hyperwords as hw
from tests.reference import parties


@pytest.fixture(scope="session")
def vectors():
    return hw.WordVectors.of(parties.WORDS, parties.matrix(), range(480, 0, -10))


@pytest.fixture
def files(in_tmp):
    """v.txt and s.csv, in the working folder."""
    parties.write_vectors("v.txt")
    parties.write_speeches("s.csv", parties.speeches())
