(function_declaration name: (_) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name) @function
(method_elem name: (_) @name) @function
[(type_spec name: (_) @name) (type_alias name: (_) @name)] @type
[(const_spec (identifier) @name) (var_spec (identifier) @name)] @variable
(type_spec type: (struct_type (field_declaration_list (field_declaration name: (_) @name) @field)))

;; layout
(parenthesized_expression ["(" ")"] @ignore)
(int_literal) @number
