"""The sessions that agent hosts keep on disk, read into one kind of record. Start at `hosts`."""
