[
  (table . [(bare_key) (quoted_key) (dotted_key)] @name)
  (table_array_element . [(bare_key) (quoted_key) (dotted_key)] @name)
  (pair . [(bare_key) (quoted_key) (dotted_key)] @name)
] @key

;; layout
(string) @string
(quoted_key) @bare
