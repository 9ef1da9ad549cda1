(function_definition name: (_) @name) @function
(variable_assignment name: (variable_name) @name) @variable

;; layout
(function_definition ["function" "(" ")"] @ignore)
(command_substitution ["`" "$(" ")"] @ignore)
