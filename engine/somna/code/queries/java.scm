[(method_declaration name: (_) @name) (constructor_declaration name: (_) @name)] @function
[(class_declaration name: (_) @name) (record_declaration name: (_) @name)] @class
[
  (interface_declaration name: (_) @name)
  (enum_declaration name: (_) @name)
  (annotation_type_declaration name: (_) @name)
] @type
[
  (field_declaration declarator: (variable_declarator name: (_) @name))
  (constant_declaration declarator: (variable_declarator name: (_) @name))
  (enum_constant name: (_) @name)
] @variable

;; layout
(parenthesized_expression ["(" ")"] @ignore)
