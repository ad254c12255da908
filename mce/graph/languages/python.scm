(class_definition name: (identifier) @name) @definition.class
(function_definition name: (identifier) @name) @definition.function
(type_alias_statement left: (type (identifier) @name) right: (_) @type) @definition.type

(lambda) @function
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
[(for_statement) (while_statement)] @loop

(parameters . [(identifier) (typed_parameter)] @bind.receiver)
(parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern) (default_parameter)] @bind.parameter)
(lambda_parameters (_) @bind.parameter)
(typed_parameter . (_) @bind.parameter type: (_) @type)
(typed_default_parameter name: (_) @bind.parameter type: (_) @type)

(assignment left: [(identifier) (pattern_list) (tuple_pattern) (list_pattern)] @bind type: (_)? @type right: (_)? @value)
(assignment
  left: (attribute object: (identifier) @object attribute: (_) @bind.field) type: (_)? @type right: (_)? @value)
(named_expression name: (_) @bind.hoisted value: (_) @value)
(for_statement left: (_) @bind right: (_) @each)
(for_in_clause left: (_) @bind)
(as_pattern alias: (_) @bind) @value
(case_pattern (dotted_name . (identifier) @bind .))
(keyword_pattern (dotted_name . (identifier) @bind .))
(splat_pattern (identifier) @bind)
(as_pattern (case_pattern) (identifier) @bind)
(global_statement (identifier) @outer)
(nonlocal_statement (identifier) @outer)

(function_definition return_type: (_) @returns)
(return_statement (_) @return)

[(import_statement) (import_from_statement)] @link

(call function: [(identifier) (attribute)] @call)
(decorator [(identifier) (attribute)] @call)
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript) (call)] @extends))
(call arguments: (argument_list [(identifier) (attribute)] @reference))
(keyword_argument value: [(identifier) (attribute)] @reference)
(pair value: [(identifier) (attribute)] @reference)
(assignment right: [(identifier) (attribute)] @reference)
(type [(identifier) (attribute)] @reference)
(except_clause [(identifier) (attribute)] @reference)
(raise_statement [(identifier) (attribute)] @reference)
