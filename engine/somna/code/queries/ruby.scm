[(method name: (_) @name) (singleton_method name: (_) @name)] @function
[(class name: (_) @name) (module name: (_) @name)] @class
(assignment left: [(constant) (global_variable)] @name) @variable
(program (assignment left: (identifier) @name) @variable)

;; layout
(parenthesized_statements ["(" ")"] @ignore)
(argument_list ["(" ")"] @ignore)
(method_parameters ["(" ")"] @ignore)
(block ["{" "}"] @ignore)
(do_block ["do" "end"] @ignore)
(then "then" @ignore)
(string) @string
