"""The local sentence encoder: finding its files, downloading them and running them."""
