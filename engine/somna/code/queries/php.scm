[(function_definition name: (_) @name) (method_declaration name: (_) @name)] @function
[(class_declaration name: (_) @name) (trait_declaration name: (_) @name)] @class
[(interface_declaration name: (_) @name) (enum_declaration name: (_) @name)] @type
[
  (const_element . (name) @name)
  (enum_case name: (_) @name)
  (property_declaration (property_element name: (variable_name (name) @name)))
] @variable
(program
  (expression_statement (assignment_expression left: (variable_name (name) @name)) @variable))
((function_call_expression
  function: (name) @called
  arguments: (arguments . (argument (_ (string_content) @name)))) @variable
  (#eq? @called "define"))

;; layout
(parenthesized_expression ["(" ")"] @ignore)
[(string) (encapsed_string)] @string
