(function_declaration name: (_) @name) @function
[(class_declaration name: (_) @name) (object_declaration name: (_) @name)] @class
(type_alias type: (identifier) @name) @type
[
  (property_declaration (variable_declaration . (identifier) @name))
  (enum_entry (identifier) @name)
] @variable

;; layout
(parenthesized_expression ["(" ")"] @ignore)
