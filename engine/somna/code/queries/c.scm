; A declarator stands for the name inside it.
[(function_definition declarator: (_) @name) (preproc_function_def name: (_) @name)] @function
[
  (struct_specifier name: (_) @name body: (_))
  (union_specifier name: (_) @name body: (_))
] @class
[(enum_specifier name: (_) @name body: (_)) (type_definition declarator: (_) @name)] @type
[
  (preproc_def name: (_) @name value: (_))
  (enumerator name: (_) @name)
  (declaration declarator: (init_declarator) @name)
] @variable
(translation_unit
  (declaration . (_) @first declarator: (identifier) @name) @variable
  (#not-eq? @first "extern"))
(translation_unit (declaration . type: (_) declarator: (identifier) @name) @variable)
(field_declaration
  declarator: [
    (field_identifier) @name
    (pointer_declarator declarator: (field_identifier) @name)
    (array_declarator declarator: (field_identifier) @name)
  ]) @field

;; layout
(parenthesized_expression ["(" ")"] @ignore)
(preproc_arg) @macro
[(string_literal) (concatenated_string)] @string
