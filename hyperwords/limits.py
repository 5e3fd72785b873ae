"""The largest sizes that are accepted. Kernels are compiled with them."""

MAX_TOKEN_BYTES = 65_535
MAX_VOCABULARY = 2**31 - 1
MAX_WINDOW = 1_000_000
MAX_ORDERED_WINDOW = 100  # Where a trainer has a table of vectors for each offset
MAX_DIM = 1_000_000  # In a file
MAX_BUILT_DIM = 10_000
MAX_PHRASE_WORDS = 20  # In a listed phrase, or on either side of a replacement
MAX_NGRAM = 32
