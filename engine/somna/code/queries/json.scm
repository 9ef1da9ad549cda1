(pair key: (string) @name) @key

;; layout
(string) @string
