; Added to C's.
(class_specifier name: (_) @name body: (_)) @class
[(alias_declaration name: (_) @name) (concept_definition name: (_) @name)] @type
(field_declaration declarator: (field_identifier) @name default_value: (_)) @variable
