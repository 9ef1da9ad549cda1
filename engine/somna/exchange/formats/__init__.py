"""One module for each format.

A folder format has `holds(folder)` and `read(source, folder)`. A file format has
`fits(file, start)` and `read(source, file)`.
"""
