"""The JSON-RPC code of each of the engine's errors. A code keeps its number for ever."""

from somna.errors import ErrorCode

CODES: dict[ErrorCode, int] = {
    "invalid_params": -32602,
    "internal": -32603,
    "invalid_input": 1001,
    "too_large": 1002,
    "secret": 1003,
    "not_found": 1004,
    "ambiguous": 1005,
    "refused": 1006,
    "invalid_settings": 1007,
    "model_unavailable": 1008,
    "store_busy": 1009,
    "store_damaged": 1010,
    "store_read_only": 1011,
    "store_too_new": 1012,
    "io_error": 1013,
    "remote_failed": 1014,
}
