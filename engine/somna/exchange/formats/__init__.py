"""One module for each format.

That of a store has `holds(folder)` and `read(source, folder)`. That of a single file has
`fits(file, start)` and `read(source, file)`.
"""
