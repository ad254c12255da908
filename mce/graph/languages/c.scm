[
  (function_definition) (declaration) (field_declaration) (type_definition) (enumerator) (preproc_def)
  (preproc_function_def)
] @declare
(struct_specifier body: (_)) @declare
(union_specifier body: (_)) @declare
(enum_specifier body: (_)) @declare
(parameter_declaration) @declare

[(compound_statement) (for_statement) (if_statement) (while_statement) (switch_statement)] @scope

(preproc_include) @link

(call_expression) @call
(type_identifier) @reference
(argument_list (identifier) @reference)
(initializer_list (identifier) @reference)
(initializer_pair value: (identifier) @reference)
(init_declarator value: (identifier) @reference)
(assignment_expression right: (identifier) @reference)
(pointer_expression argument: (identifier) @reference)
(binary_expression (identifier) @reference)
(return_statement (identifier) @reference)
(case_statement value: (identifier) @reference)
