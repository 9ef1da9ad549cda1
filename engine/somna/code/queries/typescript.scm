; Added to JavaScript's.
[
  (function_signature name: (_) @name)
  (method_signature name: (property_identifier) @name)
  (abstract_method_signature name: (property_identifier) @name)
] @function
[(abstract_class_declaration name: (_) @name) (internal_module name: (_) @name)] @class
[
  (interface_declaration name: (_) @name)
  (type_alias_declaration name: (_) @name)
  (enum_declaration name: (_) @name)
] @type
(public_field_definition name: (_) @name) @variable
(interface_body
  (property_signature name: [(property_identifier) @name (string (string_fragment) @name)]) @field)
(type_alias_declaration value: (object_type
  (property_signature name: [(property_identifier) @name (string (string_fragment) @name)]) @field))
(enum_body [(enum_assignment name: (property_identifier) @name) (property_identifier) @name] @field)

;; layout
(parenthesized_type ["(" ")"] @ignore)
(union_type "|" @ignore)
(property_signature name: (string) @bare)
