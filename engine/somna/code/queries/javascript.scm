[
  (function_declaration name: (_) @name)
  (generator_function_declaration name: (_) @name)
  (method_definition name: [(property_identifier) (private_property_identifier)] @name)
  (variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)])
  (pair key: (property_identifier) @name value: [(arrow_function) (function_expression)])
  (assignment_expression
    left: (member_expression property: (_) @name)
    right: [(arrow_function) (function_expression)])
] @function
(class_declaration name: (_) @name) @class
(program (_ (variable_declarator name: (identifier) @name) @variable))
(export_statement (_ (variable_declarator name: (identifier) @name) @variable))
(class_body (_ . [(property_identifier) (private_property_identifier)] @name) @variable)

;; layout
(parenthesized_expression ["(" ")"] @ignore)
(formal_parameters ["(" ")"] @ignore)
(new_expression arguments: (arguments ["(" ")"] @ignore))
(pair key: (string) @bare)
(string) @string
(number) @number
