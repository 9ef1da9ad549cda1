(function_definition name: (identifier) @name) @function
(class_definition name: (identifier) @name) @class
(assignment left: (identifier) @name) @variable
(augmented_assignment left: (identifier) @name) @variable
(assignment left: (pattern_list (identifier) @name)) @variable
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type

;; layout
(function_definition body: (block . (expression_statement . (string) .) @ignore))
(class_definition body: (block (expression_statement . (string) .) @ignore))
(line_continuation) @ignore
(parenthesized_expression ["(" ")"] @ignore)
(tuple ["(" ")"] @ignore (_))
(tuple (_) ["(" ")"] @ignore)
(tuple . (_) @single .)
(expression_list . (_) @single .)
(tuple_pattern ["(" ")"] @ignore)
(with_clause ["(" ")"] @ignore)
(import_from_statement ["(" ")"] @ignore)
(class_definition superclasses: (argument_list ["(" ")"] @ignore))
[(string) (concatenated_string)] @string
[(integer) (float)] @number
