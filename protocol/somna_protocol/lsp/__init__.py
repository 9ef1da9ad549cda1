"""`somna lsp`: every operation as a `memory/*` request, and standard LSP for any editor."""
