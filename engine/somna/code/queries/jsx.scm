; Added to JavaScript's and TSX's.

;; layout
(jsx_text) @bare
((jsx_expression . (string) .) @ignore (#eq? @ignore "{\" \"}"))
(jsx_expression . (comment) .) @ignore
