[
  (function_declaration "func" . (_) @name)
  (protocol_function_declaration "func" . (_) @name)
  (init_declaration "init" @name)
] @function
(class_declaration name: (type_identifier) @name) @class
(class_declaration "extension" name: (user_type) @name) @scope
[(protocol_declaration name: (_) @name) (typealias_declaration . (type_identifier) @name)] @type
(property_declaration name: (pattern (simple_identifier) @name)) @variable
