"""The one pipeline that every format feeds."""
