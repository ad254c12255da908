(function_declaration name: (_) @name) @definition.function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @definition.method
(type_spec name: (_) @name type: (struct_type)) @definition.class
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_spec
  name: (_) @name
  type: [(type_identifier) (qualified_type) (generic_type) (pointer_type) (slice_type) (array_type) (map_type)
         (channel_type) (function_type) (parenthesized_type)]) @definition.type
(type_alias name: (_) @name type: (_) @type) @definition.type
(type_spec type: (interface_type (method_elem name: (_) @name) @definition.method))
((const_spec (identifier) @name @scope type: (_)? @type) @definition.constant (#not-eq? @name "_"))

[(func_literal) (function_type) (method_elem)] @function
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
 (expression_case) (type_case) (default_case) (communication_case)] @scope

(type_parameter_declaration name: (identifier) @bind.type type: (_) @type)
(parameter_declaration name: (identifier) @bind type: (_) @type)
(variadic_parameter_declaration name: (_) @bind) @type
(type_spec type: (struct_type (field_declaration_list (field_declaration name: (field_identifier) @bind type: (_) @type))))
(type_spec type: (struct_type (field_declaration_list (field_declaration
  !name type: [(type_identifier) @bind (qualified_type name: (_) @bind) (generic_type type: (type_identifier) @bind)]) @type)))
((var_spec name: (identifier) @bind type: (_) @type) (#not-eq? @bind "_"))
(var_spec !type) @bind
(short_var_declaration left: (_) @bind)
(range_clause left: (_) @bind ":=")
(receive_statement left: (_) @bind ":=")
(type_switch_statement alias: (_) @bind)

(function_declaration result: (_) @returns)
(method_declaration result: (_) @returns)
(method_elem result: (_) @returns)

[(package_clause) (import_spec)] @link

(call_expression function: [(identifier) (selector_expression)] @call)
(call_expression function: (index_expression operand: [(identifier) (selector_expression)] @call.generic))
(type_conversion_expression type: (generic_type) @call.generic)
(type_spec type: (struct_type (field_declaration_list (field_declaration !name type: (_) @extends))))
(type_spec type: (interface_type (type_elem . [(type_identifier) (qualified_type) (generic_type)] @extends .)))
(qualified_type) @reference
(_ type: (type_identifier) @reference)
(_ result: (type_identifier) @reference)
(pointer_type (type_identifier) @reference)
(slice_type (type_identifier) @reference)
(map_type (type_identifier) @reference)
(type_arguments (type_elem (type_identifier) @reference))
(argument_list [(identifier) (selector_expression) (type_identifier)] @reference)
(keyed_element value: (literal_element [(identifier) (selector_expression)] @reference))
(_ right: (expression_list [(identifier) (selector_expression)] @reference))
(_ value: (expression_list [(identifier) (selector_expression)] @reference))
(return_statement (expression_list [(identifier) (selector_expression)] @reference))
