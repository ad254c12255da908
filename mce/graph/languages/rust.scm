[(function_item name: (_) @name) (function_signature_item name: (_) @name)] @definition.function
(macro_definition name: (_) @name) @definition.function
[(struct_item name: (_) @name) (union_item name: (_) @name)] @definition.class
(enum_item name: (_) @name) @definition.enum
(trait_item name: (_) @name) @definition.interface
(type_item name: (_) @name type: (_) @type) @definition.type
(associated_type name: (_) @name) @definition.type
(const_item name: (_) @name type: (_) @type) @definition.constant
(static_item name: (_) @name type: (_) @type) @definition.constant
(mod_item name: (_) @name body: (_) @scope) @definition.module

(impl_item type: (_) @owner) @scope
(closure_expression) @function
[(block) (match_arm) (if_expression) (while_expression) (for_expression)] @scope

(type_parameter name: (_) @bind.type) @type
(_ body: (field_declaration_list (field_declaration name: (_) @bind type: (_) @type)))
(enum_variant name: (_) @bind)
(enum_variant body: (field_declaration_list) @scope)
(function_item parameters: (parameters (parameter pattern: (_) @bind type: (_) @type)))
(closure_parameters (parameter pattern: (_) @bind type: (_) @type))
(closure_parameters (_pattern) @bind)
(let_declaration pattern: (_) @bind type: (_)? @type value: (_)? @value)
(let_condition pattern: (_) @bind value: (_) @value)
(for_expression pattern: (_) @bind value: (_) @each)
(match_arm pattern: (_) @bind)

(function_item return_type: (_) @returns)
(function_signature_item return_type: (_) @returns)

[(source_file) (mod_item) (use_declaration) (extern_crate_declaration)] @link

(call_expression function: [(identifier) (scoped_identifier) (field_expression) (generic_function)] @call)
(token_tree (identifier) @call . (token_tree))
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @extends))
(impl_item trait: (_) @implements)
(_ type: [(type_identifier) (scoped_type_identifier)] @reference)
(_ return_type: [(type_identifier) (scoped_type_identifier)] @reference)
(type_arguments [(type_identifier) (scoped_type_identifier)] @reference)
(dynamic_type [(type_identifier) (scoped_type_identifier)] @reference)
(abstract_type [(type_identifier) (scoped_type_identifier)] @reference)
(array_type element: [(type_identifier) (scoped_type_identifier)] @reference)
(struct_expression name: (_) @reference)
(tuple_struct_pattern type: (_) @reference)
(match_pattern . (scoped_identifier) @reference)
(arguments [(identifier) (scoped_identifier)] @reference)
(_ value: [(identifier) (scoped_identifier)] @reference)
