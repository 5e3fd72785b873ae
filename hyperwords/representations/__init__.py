"""The classes of the original hyperwords and of gensim, on top of `WordVectors`. Nothing else here imports them."""
