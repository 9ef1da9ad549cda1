"""Which versions of its memories a checkout is served, by the code that it has."""
