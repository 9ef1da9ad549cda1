[(block_mapping_pair key: (_) @name) (flow_pair key: (_) @name)] @key

;; layout
(flow_sequence ["[" "]"] @ignore)
(flow_mapping ["{" "}"] @ignore)
(block_sequence_item "-" @ignore)
[(double_quote_scalar) (single_quote_scalar) (string_scalar)] @string
(block_scalar) @macro
