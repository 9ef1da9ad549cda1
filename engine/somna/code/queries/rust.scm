[
  (function_item name: (_) @name)
  (function_signature_item name: (_) @name)
  (macro_definition name: (_) @name)
] @function
[(struct_item name: (_) @name) (trait_item name: (_) @name) (union_item name: (_) @name)] @class
[(enum_item name: (_) @name) (type_item name: (_) @name)] @type
[(const_item name: (_) @name) (static_item name: (_) @name)] @variable
[(field_declaration name: (_) @name) (enum_variant name: (_) @name)] @field
(impl_item type: (_) @name) @scope
(mod_item name: (_) @name body: (_)) @scope

;; layout
(parenthesized_expression ["(" ")"] @ignore)
(closure_expression body: (block ["{" "}"] @ignore))
(match_arm value: (block ["{" "}"] @ignore))
(tuple_expression . (_) @single .)
